package io.jenkins.plugins.stackorder.jenkins.pages;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.util.PluginServletFilter;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jvnet.hudson.test.JenkinsRule;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.ElementNotInteractableException;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.remote.RemoteWebDriver;

/** A real Chromium that can reach nothing but this Jenkins, whose pages come with a Content Security Policy. */
final class Browser {
    /** Jenkins' own pages need inline styles. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline';"
            + " img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'";

    private static final Dimension WINDOW = new Dimension(1500, 1100);

    private final ChromeDriverService service;
    private final RemoteWebDriver driver;
    private final String root;
    private String user = "";

    Browser(JenkinsRule jenkins, Path profile) throws IOException, ServletException {
        this(jenkins.getURL().toString(), profile);
        PluginServletFilter.addFilter(new Policy());
    }

    /** For a Jenkins in another process, which sends no policy. */
    Browser(String root, Path profile) throws IOException {
        this.root = root;
        ChromeOptions options = new ChromeOptions()
                .setBinary(program("chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--no-proxy-server",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
                        "--user-data-dir=" + profile);
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "SEVERE"));
        service = new ChromeDriverService.Builder()
                .usingDriverExecutable(program("chromedriver"))
                .usingAnyFreePort()
                .build();
        service.start();
        try {
            driver = new RemoteWebDriver(service.getUrl(), options, false);
        } catch (WebDriverException e) {
            service.stop();
            throw e;
        }
        driver.manage().window().setSize(WINDOW);
    }

    private static File program(String... names) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(directory -> Stream.of(names).map(name -> new File(directory, name)))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(() -> new AssertionError(names[0] + " is not on PATH"));
    }

    void close() {
        try {
            driver.quit();
        } finally {
            service.stop();
        }
    }

    /** The password of a test's user is their name. */
    Browser as(String name) throws InterruptedException {
        if (!name.equals(user)) {
            driver.manage().deleteAllCookies();
            open("login?from=" + URI.create(root).getPath() + "whoAmI/");
            find("#j_username").sendKeys(name);
            find("#j_password").sendKeys(name + "\n");
            await("h1", "Who Am I");
            errors();
            user = name;
        }
        return this;
    }

    Browser open(String path) {
        driver.get(root + path);
        return this;
    }

    /** A window cannot be as narrow as a phone, so Chromium is asked to pretend. 0 ends that. */
    void width(int pixels) throws IOException, InterruptedException {
        String command = """
                {"cmd": "Emulation.setDeviceMetricsOverride",
                 "params": {"width": %d, "height": %d, "deviceScaleFactor": 0, "mobile": false}}""";
        HttpResponse<String> answer = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(URI.create(
                                        service.getUrl() + "/session/" + driver.getSessionId() + "/goog/cdp/execute"))
                                .version(HttpClient.Version.HTTP_1_1)
                                .POST(HttpRequest.BodyPublishers.ofString(command.formatted(pixels, pixels * 4)))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    }

    /** Later commands go to this frame, or with no selector to the page again. */
    void frame(String selector) {
        if (selector.isEmpty()) {
            driver.switchTo().defaultContent();
        } else {
            driver.switchTo().frame(find(selector));
        }
    }

    String url() {
        return driver.getCurrentUrl();
    }

    WebElement find(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    WebElement focused() {
        return driver.switchTo().activeElement();
    }

    /** Away from the header, which stays on top. A live update may replace or move the element meanwhile. */
    void click(String selector) {
        for (int tries = 1; ; tries++) {
            try {
                driver.executeScript(
                        "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'})", find(selector));
                find(selector).click();
                return;
            } catch (StaleElementReferenceException | ElementNotInteractableException e) {
                if (tries == 10) {
                    throw e;
                }
            }
        }
    }

    Object run(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    /** Of those that are shown, with each run of white space as one space. */
    List<String> texts(String selector) {
        List<?> texts = (List<?>) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText ?? e.textContent)",
                selector);
        return texts.stream()
                .map(text -> text.toString().replaceAll("\\s+", " ").strip())
                .toList();
    }

    String text(String selector) {
        return String.join(" ", texts(selector));
    }

    void await(String selector, String wanted) throws InterruptedException {
        String seen = "";
        for (Instant end = Instant.now().plusSeconds(120);
                Instant.now().isBefore(end) && !seen.contains(wanted);
                Thread.sleep(100)) {
            try {
                seen = text(selector);
            } catch (WebDriverException navigating) {
                seen = navigating.getMessage();
            }
        }
        assertThat(seen).as("%s of %s", selector, url()).contains(wanted);
    }

    /** What the console has had since the last call. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    /** Saves the whole page in both themes, if {@code STACKORDER_SCREENSHOTS} names a directory. */
    void screenshot(String name) throws IOException {
        String directory = System.getenv("STACKORDER_SCREENSHOTS");
        if (directory != null) {
            int hidden = ((Number)
                            run(
                                    "scrollTo({top: 0, behavior: 'instant'}); return document.documentElement.scrollHeight - innerHeight"))
                    .intValue();
            driver.manage().window().setSize(new Dimension(WINDOW.width, WINDOW.height + Math.min(hidden, 1500)));
            for (String theme : List.of("dark", "none")) {
                run("document.documentElement.dataset.theme = '" + theme + "';"
                        + "document.getAnimations().filter(a => a instanceof CSSTransition).forEach(a => a.finish())");
                Files.write(
                        Files.createDirectories(Path.of(directory))
                                .resolve(name + (theme.equals("dark") ? "-dark" : "") + ".png"),
                        driver.getScreenshotAs(OutputType.BYTES));
            }
            driver.manage().window().setSize(WINDOW);
        }
    }

    private static final class Policy implements Filter {
        @Override
        public void init(FilterConfig config) {}

        @Override
        public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            ((HttpServletResponse) response).setHeader("Content-Security-Policy", POLICY);
            chain.doFilter(request, response);
        }
    }
}
