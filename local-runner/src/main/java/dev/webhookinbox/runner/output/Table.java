package dev.webhookinbox.runner.output;

import dev.webhookinbox.admin.Sheet;
import dev.webhookinbox.event.Money;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Rows for a person, in aligned columns. Numbers are right-aligned, and an empty column is left
 * out.
 */
public final class Table {
  /** Widths are found over this many rows at a time, and only ever grow. */
  private static final int ROWS_AT_ONCE = 1000;

  private final List<List<@Nullable Object>> rows = new ArrayList<>();
  private int[] widths = {};
  private boolean[] right = {};

  /**
   * Prints more rows, with a header whenever a new column appears. Returns whether this table has
   * printed any row.
   */
  public boolean print(Sheet sheet) {
    for (Iterator<List<@Nullable Object>> all = sheet.rows().iterator(); all.hasNext(); ) {
      rows.add(all.next());
      if (rows.size() == ROWS_AT_ONCE) {
        flush(sheet.columns());
        if (!Terminal.flush()) {
          break;
        }
      }
    }
    if (!rows.isEmpty()) {
      flush(sheet.columns());
    }
    return widths.length > 0;
  }

  private void flush(List<String> columns) {
    long shown = columnsShown();
    widths = Arrays.copyOf(widths, columns.size());
    right = Arrays.copyOf(right, columns.size());
    for (List<@Nullable Object> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        Object cell = Sheet.cell(row, i);
        widths[i] =
            cell == null
                ? widths[i]
                : Math.max(
                    Math.max(widths[i], columns.get(i).length()),
                    Math.min(64, Sheet.text(cell).length()));
        right[i] |= cell instanceof Money || cell instanceof Number;
      }
    }
    if (columnsShown() > shown) {
      line(i -> columns.get(i).replace('_', ' ').toUpperCase(Locale.ROOT));
    }
    rows.forEach(row -> line(i -> Sheet.text(Sheet.cell(row, i))));
    rows.clear();
  }

  private long columnsShown() {
    return Arrays.stream(widths).filter(width -> width > 0).count();
  }

  private void line(IntFunction<String> cells) {
    StringJoiner line = new StringJoiner("  ");
    for (int i = 0; i < widths.length; i++) {
      if (widths[i] > 0) {
        String padding = " ".repeat(Math.max(0, widths[i] - cells.apply(i).length()));
        line.add(right[i] ? padding + cells.apply(i) : cells.apply(i) + padding);
      }
    }
    Terminal.line(line.toString().stripTrailing());
  }
}
