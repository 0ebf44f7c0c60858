package dev.webhookinbox;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Imports point one way, toward {@code event}, and the public API shows nothing internal. */
@Tag("slow")
class ImportsTest {
  private static final String ROOT = "dev.webhookinbox";
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages(ROOT);

  @ParameterizedTest(name = "{0} imports only {1}")
  @CsvSource({
    "event, event",
    "text, text",
    "json, event text",
    "http, event text json",
    "signature, event text",
    "provider, event text json http signature",
    "store, event text json",
    "ledger, event text store",
    "inbox, event text store ledger",
    "books, event text json provider store ledger",
    "statement, event text json provider store ledger books",
    "sync, event text json http provider store ledger inbox books statement",
    "forward, event text json http signature provider store inbox books",
    "config, text http provider inbox forward",
  })
  void packageImportsOnlyThoseBelowIt(String name, String imports) {
    String[] allowed =
        Stream.of((name + " " + imports).split(" "))
            .map(other -> ROOT + "." + other)
            .toArray(String[]::new);

    noClasses()
        .that()
        .resideInAPackage(ROOT + "." + name)
        .should()
        .dependOnClassesThat(resideInAPackage(ROOT + "..").and(resideOutsideOfPackages(allowed)))
        .check(MAIN);
  }

  @Test
  void pipelineKnowsNothingOfAdmin() {
    noClasses()
        .that()
        .resideInAPackage(ROOT)
        .and()
        .doNotHaveSimpleName("WebhookFunction")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(ROOT + ".admin")
        .check(MAIN);
  }

  @Test
  void providersKnowNeitherSqlNorHttp() {
    noClasses()
        .that()
        .resideInAnyPackage(ROOT + ".provider", ROOT + ".signature")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "javax.sql..", "java.net.http..", "com.google.cloud..")
        .check(MAIN);
  }

  @Test
  void packagesForUsersHaveNoOtherPublicTypes() {
    assertThat(
            MAIN.stream()
                .filter(
                    type ->
                        type.getPackageName().matches(ROOT + "(\\.config|\\.inbox)?")
                            && type.getModifiers().contains(JavaModifier.PUBLIC))
                .map(type -> type.getSimpleName()))
        .containsExactlyInAnyOrder(
            "WebhookFunction",
            "Settings",
            "SettingsException",
            "Inbox",
            "InboxException",
            "Address",
            "HeldId");
  }

  @Test
  void packagesFormNoCycle() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(MAIN);
  }
}
