package io.jenkins.plugins.stackorder.jenkins.pages;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.function.Consumer;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;

/**
 * Fills in Jenkins' forms by the words on them, as the manual names them. Of several with the same words it takes the
 * last, which is the one that was just added.
 *
 * @param within a selector for the part of the page
 */
record Forms(Browser browser, String within) {
    private static final String FIND = """
            const [within, candidates, words, inner] = arguments;
            const shown = e => e.checkVisibility({visibilityProperty: true});
            const text = e => [...e.childNodes].filter(n => !n.matches?.('.jenkins-help-button, svg'))
                .map(n => n.textContent).join('').replace(/\\s+/g, ' ').trim() || e.value;
            let found = [...document.querySelectorAll(`:is(${within}) :is(${candidates})`)]
                .filter(e => shown(e) && text(e) === words).pop();
            if (found && inner) found = [...found.parentElement.querySelectorAll(inner)].find(shown);
            found?.scrollIntoView({block: 'center', behavior: 'instant'});
            return found;
            """;
    private static final String LABELS = ".jenkins-form-label";

    Forms in(String part) {
        return new Forms(browser, part);
    }

    Forms section(String title) throws InterruptedException {
        with(
                ".jenkins-section__title",
                title,
                "",
                heading -> browser.run("arguments[0].parentElement.dataset.title = arguments[1]", heading, title));
        return in("[data-title='" + title + "']");
    }

    Forms type(String label, String text) throws InterruptedException {
        return with(
                LABELS,
                label,
                "input, textarea",
                field -> field.sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text, Keys.TAB));
    }

    /** @param option a part of its text */
    Forms choose(String label, String option) throws InterruptedException {
        return with(LABELS, label, "select", field -> browser.run("""
                        const [list, words] = arguments;
                        list.value = [...list.options].find(option => option.text.includes(words)).value;
                        list.dispatchEvent(new Event('change', {bubbles: true}));
                        """, field, option));
    }

    Forms press(String words) throws InterruptedException {
        return with("button, a, label, input[type=submit], .label", words, "", WebElement::click);
    }

    /** Presses a button, and waits for the page that it leads to. */
    void submit(String words) throws InterruptedException {
        browser.run("document.body.dataset.submitted = true");
        press(words);
        browser.await("body:not([data-submitted])", " ");
    }

    /** Lists are filled, and parts of a form are fetched, after the page has loaded. */
    private Forms with(String candidates, String words, String inner, Consumer<WebElement> action)
            throws InterruptedException {
        String failure = "";
        for (Instant end = Instant.now().plusSeconds(45); Instant.now().isBefore(end); Thread.sleep(300)) {
            try {
                if (browser.run(FIND, within, candidates, words, inner) instanceof WebElement found) {
                    action.accept(found);
                    return this;
                }
            } catch (WebDriverException e) {
                failure = e.getRawMessage();
            }
        }
        assertThat(browser.text(within)).as(failure).contains(words);
        throw new AssertionError("\"" + words + "\" cannot be used on " + browser.url() + ". " + failure);
    }
}
