/** Internal: bounded requests in and out, answers, and this process's counts of them. */
@NullMarked
package dev.webhookinbox.http;

import org.jspecify.annotations.NullMarked;
