package dev.webhookinbox.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.webhookinbox.fixtures.Requirements;
import dev.webhookinbox.fixtures.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementClickInterceptedException;
import org.openqa.selenium.Keys;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. Both programs are given by path, so Selenium never looks for its own. */
final class Browser implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("browser.patience", 60));
  private static final ObjectMapper JSON = new ObjectMapper();

  /** It warns that it has no typed DevTools bindings, which nothing here uses. */
  private static final Logger SELENIUM = Logger.getLogger("org.openqa.selenium");

  /** Something to try until it works. */
  interface Attempt {
    void run() throws Exception;
  }

  private final Path folder = Scratch.folder();
  private final ChromeDriver driver;

  private Browser(Path chromium, Path chromedriver) throws IOException {
    SELENIUM.setLevel(Level.SEVERE);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium.toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--lang=en-US",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("profile"))
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", folder.toString()));
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(
        "goog:loggingPrefs", Map.of(LogType.BROWSER, "SEVERE", LogType.PERFORMANCE, "ALL"));
    ChromeDriverService service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(chromedriver.toFile())
            .withTimeout(PATIENCE)
            .withEnvironment(
                Map.of("TMPDIR", folder.toString(), "XDG_CONFIG_HOME", folder.toString()))
            .build();
    driver = new ChromeDriver(service, options);
    open("about:blank");
  }

  /** Skips the test where Chromium or its driver is missing. */
  static Browser start() throws IOException {
    Optional<Path> chromium = Requirements.program("chromium");
    Optional<Path> chromedriver = Requirements.program("chromedriver");
    assumeTrue(chromium.isPresent() && chromedriver.isPresent());
    return new Browser(chromium.get(), chromedriver.get());
  }

  /** The page draws after its requests return, and may replace an element that was just found. */
  static void eventually(Attempt attempt) throws Exception {
    for (Instant deadline = Instant.now().plus(PATIENCE); ; Thread.sleep(25)) {
      try {
        attempt.run();
        return;
      } catch (AssertionError
          | StaleElementReferenceException
          | ElementClickInterceptedException notYet) {
        if (Instant.now().isAfter(deadline)) {
          throw notYet;
        }
      }
    }
  }

  void open(String url) {
    driver.get(url);
  }

  void back() {
    driver.navigate().back();
  }

  String address() {
    return driver.getCurrentUrl();
  }

  void resize(int width) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", false));
  }

  Object evaluate(String expression, Object... arguments) {
    return driver.executeScript("return " + expression, arguments);
  }

  /** The text of each match that is displayed, with single spaces for its white space. */
  List<String> texts(String selector) {
    Object texts =
        evaluate(
            "[...document.querySelectorAll(arguments[0])].filter(node => node.checkVisibility())"
                + ".map(node => node.innerText ?? node.textContent)",
            selector);
    return ((List<?>) texts)
        .stream().map(text -> text.toString().replaceAll("\\s+", " ").strip()).toList();
  }

  /** Waits until one match has all of these parts. */
  void sees(String selector, String... parts) throws Exception {
    eventually(
        () -> assertThat(texts(selector)).anySatisfy(text -> assertThat(text).contains(parts)));
  }

  /** Waits until the matches are exactly these. */
  void seesOnly(String selector, String... texts) throws Exception {
    eventually(() -> assertThat(texts(selector)).containsExactly(texts));
  }

  /** The first control in {@code scope} that has this text or this id, once there is one. */
  WebElement control(String scope, String name) {
    Object found =
        evaluate(
            """
            [...document.querySelectorAll(`${arguments[0]} :is(a, button, input, select)`)].find((node) =>
              node.checkVisibility() && [node.innerText.trim(), node.id, node.name].includes(arguments[1]))
            """,
            scope,
            name);
    assertThat(found).as("%s in %s", name, texts(scope)).isNotNull();
    return (WebElement) found;
  }

  void doubleClick(String selector) {
    actions().doubleClick(driver.findElement(By.cssSelector(selector))).perform();
  }

  /** A double click whose second half lands on {@code next}, however slow this machine is. */
  void clickThenEcho(WebElement first, String next) {
    evaluate(
        """
        [() => arguments[0], () => document.querySelector(arguments[1])].forEach((find, i) =>
          find().dispatchEvent(new MouseEvent('click', {detail: i + 1, bubbles: true, cancelable: true})))
        """,
        first,
        next);
  }

  /** Requests to this route reach the server, and their answers wait for {@link #loseAnswers}. */
  void holdAnswers(String route) {
    driver.executeScript(
        """
        const [route, send] = [arguments[0], fetch];
        const lost = new Promise((resolve) => window.loseAnswers = resolve);
        lost.then(() => window.fetch = send);
        window.fetch = (path, options) => send(path, options).then((answer) =>
          path.startsWith(route) ? lost.then(() => Promise.reject(new TypeError())) : answer);
        """,
        route);
  }

  void loseAnswers() {
    evaluate("loseAnswers()");
  }

  /** Sends keys to whatever has the focus. */
  void press(CharSequence... keys) {
    actions().sendKeys(keys).perform();
  }

  void tab(boolean backwards) {
    (backwards
            ? actions().keyDown(Keys.SHIFT).sendKeys(Keys.TAB).keyUp(Keys.SHIFT)
            : actions().sendKeys(Keys.TAB))
        .perform();
  }

  void hover(String selector) throws Exception {
    eventually(
        () -> actions().moveToElement(driver.findElement(By.cssSelector(selector))).perform());
  }

  /** By default the pointer takes a quarter of a second over each move. */
  private Actions actions() {
    return new Actions(driver, Duration.ZERO);
  }

  byte[] downloaded(String name) throws Exception {
    eventually(() -> assertThat(folder.resolve(name)).isNotEmptyFile());
    byte[] bytes = Files.readAllBytes(folder.resolve(name));
    Files.delete(folder.resolve(name));
    return bytes;
  }

  /** The URL of each request since the last call, as it was sent. */
  List<String> requests() throws IOException {
    List<String> urls = new ArrayList<>();
    for (LogEntry entry : driver.manage().logs().get(LogType.PERFORMANCE)) {
      JsonNode message = JSON.readTree(entry.getMessage()).path("message");
      if (message.path("method").asText().equals("Network.requestWillBeSent")) {
        urls.add(message.at("/params/request/url").asText());
      }
    }
    return urls;
  }

  /** Uncaught errors and breaches of the content security policy since the last call. */
  List<String> errors() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  @Override
  public void close() throws IOException {
    driver.quit();
    Scratch.delete(folder);
  }
}
