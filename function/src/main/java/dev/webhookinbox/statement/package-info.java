/**
 * The provider's statement, apart from the ledger: its rows, payouts and balance, how the rows are
 * matched with the ledger's entries, and the reports that are made of them.
 */
@NullMarked
package dev.webhookinbox.statement;

import org.jspecify.annotations.NullMarked;
