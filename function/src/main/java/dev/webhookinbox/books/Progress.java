package dev.webhookinbox.books;

/** Is told how far a long job has come. It is called for every row, so it must be cheap. */
public interface Progress {
  Progress NONE = (stage, done, estimate) -> {};

  /** {@code estimate} is 0 if it is unknown. */
  void report(String stage, long done, long estimate);
}
