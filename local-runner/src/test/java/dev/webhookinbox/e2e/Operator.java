package dev.webhookinbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.Consumer;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/** A person at the page, who finds each control by its label and uses it in one way only. */
record Operator(Browser browser, Hand hand) {
  /** How the page is used. */
  enum Hand {
    MOUSE(1200),
    PHONE(375),
    KEYBOARD(1200);

    final int width;

    Hand(int width) {
      this.width = width;
    }
  }

  private static final int MAX_TAB_STOPS = 200;

  void press(String scope, String label) throws Exception {
    use(
        scope,
        label,
        control -> {
          if (hand == Hand.KEYBOARD) {
            browser.press(
                "checkbox".equals(control.getDomAttribute("type")) ? Keys.SPACE : Keys.ENTER);
          } else {
            control.click();
          }
        });
  }

  void type(String scope, String name, CharSequence... keys) throws Exception {
    use(scope, name, control -> control.sendKeys(keys));
  }

  void typeDay(String scope, String name, LocalDate day) throws Exception {
    type(scope, name, DateTimeFormatter.ofPattern("MMddyyyy").format(day));
  }

  /**
   * By keyboard, each step through a menu is a choice, after which the menu must keep the focus.
   */
  void choose(String menu, String value) throws Exception {
    String distance =
        "[...arguments[0].options].findIndex((each) => each.value === arguments[1]) -"
            + " arguments[0].selectedIndex";
    Browser.eventually(
        () -> assertThat(browser.control("main", menu).findElements(option(value))).isNotEmpty());
    use(
        "main",
        menu,
        control -> {
          if (hand != Hand.KEYBOARD) {
            control.findElement(option(value)).click();
          }
        });
    Browser.eventually(
        () -> {
          long steps = (Long) browser.evaluate(distance, browser.control("main", menu), value);
          if (steps != 0) {
            browser.press(steps > 0 ? Keys.ARROW_DOWN : Keys.ARROW_UP);
          }
          assertThat(steps).isZero();
        });
  }

  void search(String text) throws Exception {
    type("header", "text", Keys.chord(Keys.CONTROL, "a"), text, Keys.ENTER);
  }

  /** Reads the warning that the dialog must have, and then says yes. */
  void confirm(String warning) throws Exception {
    browser.sees("dialog", warning);
    press("dialog", "confirm");
  }

  /** Reads what came of an action, and closes the dialog. */
  void isTold(String... parts) throws Exception {
    browser.sees("dialog:not(:has(form))", parts);
    press("dialog", "Done");
  }

  private void use(String scope, String name, Consumer<WebElement> action) throws Exception {
    Browser.eventually(
        () -> {
          assertThat(browser.texts("[aria-busy=true]")).isEmpty();
          WebElement control = browser.control(scope, name);
          if (hand == Hand.KEYBOARD) {
            tabTo(control);
          }
          assertThat(
                  browser.evaluate(
                      "[...document.querySelectorAll('html, .card, .table, dialog,"
                          + " pre')].filter((node) => node.scrollWidth >"
                          + " node.clientWidth).map((node) => node.innerText)"))
              .as("what scrolls sideways")
              .isEqualTo(List.of());
          action.accept(control);
        });
  }

  private void tabTo(WebElement control) {
    for (int tabs = 0;
        !(Boolean) browser.evaluate("document.activeElement === arguments[0]", control);
        tabs++) {
      assertThat(tabs).isLessThan(MAX_TAB_STOPS);
      boolean isEarlier =
          (Boolean)
              browser.evaluate(
                  "document.activeElement.compareDocumentPosition(arguments[0]) ==="
                      + " Node.DOCUMENT_POSITION_PRECEDING",
                  control);
      browser.tab(isEarlier);
    }
  }

  private static By option(String value) {
    return By.cssSelector("option[value='" + value + "']");
  }
}
