package dev.webhookinbox.books;

import com.fasterxml.jackson.databind.JsonNode;
import dev.webhookinbox.event.Refusal;
import dev.webhookinbox.json.Json;
import dev.webhookinbox.json.JsonText;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the provider's id of the customer who has a given email address. */
final class Customers {
  /** Pairs of JSON pointers into one object: a customer's address, and that customer's id. */
  private static final List<List<String>> ADDRESS_AND_ID =
      List.of(
          List.of("/customer_email", "/customer"),
          List.of("/customer_details/email", "/customer"),
          List.of("/customer/email", "/customer/id"),
          List.of("/customer/email_address", "/customer/id"),
          List.of("/email", "/customer_id"),
          List.of("/email_address", "/payer_id"),
          List.of("/shopperEmail", "/shopperReference"));

  /** The ids of Stripe's, Razorpay's and Paddle's customers. */
  private static final Pattern CUSTOMER_ID = Pattern.compile("(cus|cust|ctm)_.+");

  /** A shorter id could equal an amount or an order number in another customer's event. */
  private static final int MIN_ID_LENGTH = 8;

  private Customers() {}

  static Set<String> withAddress(String address, byte @Nullable [] body) {
    Set<String> ids = new TreeSet<>();
    try {
      if (body != null) {
        collect(Json.parse(body).object(), address, ids);
      }
    } catch (Refusal notAnObject) {
      // It names no customer.
    }
    return ids;
  }

  private static void collect(JsonNode node, String address, Set<String> ids) {
    if (node.at("/email").asText().equalsIgnoreCase(address)
        && CUSTOMER_ID.matcher(node.at("/id").asText()).matches()) {
      ids.add(node.at("/id").asText());
    }
    for (List<String> places : ADDRESS_AND_ID) {
      JsonNode id = node.at(places.get(1));
      if (node.at(places.get(0)).asText().equalsIgnoreCase(address)
          && id.isValueNode()
          && !id.isNull()) {
        String text = id.isTextual() ? id.asText() : JsonText.write(id);
        if (text.length() >= MIN_ID_LENGTH || CUSTOMER_ID.matcher(text).matches()) {
          ids.add(text);
        }
      }
    }
    node.forEach(child -> collect(child, address, ids));
  }
}
