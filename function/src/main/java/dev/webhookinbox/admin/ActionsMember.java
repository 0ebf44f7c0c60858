package dev.webhookinbox.admin;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonAppend;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.ser.VirtualBeanPropertyWriter;
import com.fasterxml.jackson.databind.util.Annotations;
import dev.webhookinbox.json.JsonText;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Adds the member {@code actions} to each row of an answer that can have any, however deep it lies.
 * The rows' own types therefore need know nothing of settings or tokens.
 */
final class ActionsMember extends VirtualBeanPropertyWriter {
  private static final long serialVersionUID = 1;

  @JsonAppend(
      props =
          @JsonAppend.Prop(
              value = ActionsMember.class,
              name = "actions",
              include = JsonInclude.Include.NON_NULL))
  private interface AnyRow {}

  private static final ObjectMapper MAPPER =
      JsonText.newMapper().addMixIn(Object.class, AnyRow.class);

  /** For Jackson. */
  ActionsMember() {}

  private ActionsMember(BeanPropertyDefinition property, Annotations annotations, JavaType type) {
    super(property, annotations, type);
  }

  static String write(Object answer, Offers offers) {
    try {
      return MAPPER.writer().withAttribute(Offers.class, offers).writeValueAsString(answer);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected @Nullable Object value(Object row, JsonGenerator out, SerializerProvider provider) {
    return ((Offers) provider.getAttribute(Offers.class)).of(row);
  }

  @Override
  public VirtualBeanPropertyWriter withConfig(
      MapperConfig<?> config, AnnotatedClass row, BeanPropertyDefinition property, JavaType type) {
    return new ActionsMember(property, row.getAnnotations(), type);
  }
}
