package io.jenkins.plugins.stackorder.pullrequest.github.standin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** An issue that is no pull request. It shares their numbers, and an App needs the permission {@code issues} for it. */
public final class FakeIssue {
    private final FakeRepo repo;
    private final int number;
    private final FakeUser author;
    private final String title;
    private final List<String> labels;
    private final Instant created;
    private final List<ObjectNode> comments = new ArrayList<>();
    private String body;
    private boolean open = true;

    FakeIssue(FakeRepo repo, FakeUser author, String title, String body, List<String> labels) {
        Refusal.validate(!title.isBlank(), "Issue", "title", "cannot be blank");
        Refusal.maxCharacters(title, 256, "Issue", "title");
        this.repo = repo;
        this.author = author;
        this.title = title;
        this.body = checked(body);
        this.labels = labels;
        this.number = repo.nextNumber();
        this.created = repo.site.now();
    }

    /** These come before the routes of pull requests, to which {@code others} leads. */
    static void addTo(Routes routes, Routes others) {
        routes.add("POST", "~/issues", FakeIssue::create);
        BiConsumer<String, BiFunction<FakeIssue, Call, Reply>> route =
                (request, handler) -> routes.add(request.split(" ")[0], request.split(" ")[1], call -> {
                    Optional<FakeIssue> issue = call.read("metadata").issues.stream()
                            .filter(each -> each.number == call.id())
                            .findFirst();
                    if (issue.isEmpty()) {
                        return others.find(call)
                                .orElseThrow(Refusal::notFound)
                                .handler()
                                .apply(call);
                    }
                    call.read("issues");
                    return handler.apply(issue.get(), call);
                });
        route.accept("GET ~/issues/{id}", (issue, call) -> Reply.ok(issue.json()));
        route.accept("PATCH ~/issues/{id}", FakeIssue::edit);
        route.accept("GET ~/issues/{id}/comments", (issue, call) -> call.page(issue.comments, json -> json));
        route.accept("POST ~/issues/{id}/comments", FakeIssue::postComment);
        routes.add(
                "PATCH",
                "~/issues/comments/{id}",
                call -> call.read("metadata").issues.stream()
                        .flatMap(issue -> issue.comments.stream())
                        .filter(comment -> comment.get("id").asLong() == call.id())
                        .findFirst()
                        .map(comment -> {
                            call.write("issues", FakeRole.WRITE);
                            return Reply.ok(comment.put(
                                    "body", checked(call.json().path("body").asText())));
                        })
                        .orElseGet(
                                () -> others.find(call).orElseThrow().handler().apply(call)));
    }

    /** The labels of somebody who may not push are dropped without a word. */
    private static Reply create(Call call) {
        FakeRepo repo = call.write("issues", FakeRole.READ);
        JsonNode request = call.json();
        boolean labelling = call.caller instanceof Caller.Installation
                || repo.role(call.caller.actor()).atLeast(FakeRole.WRITE);
        FakeIssue issue = new FakeIssue(
                repo,
                call.caller.actor(),
                request.path("title").asText(""),
                request.path("body").asText(""),
                request.path("labels")
                        .valueStream()
                        .map(JsonNode::asText)
                        .filter(label -> labelling)
                        .toList());
        repo.issues.add(issue);
        return Reply.json(201, issue.json());
    }

    /** Newest first, filtered by state and labels. */
    static Stream<ObjectNode> list(Call call) {
        String state = call.query("state", "open");
        List<String> wanted = Stream.of(call.query("labels", "").split(","))
                .filter(label -> !label.isEmpty())
                .toList();
        return call.read("issues").issues.stream()
                .filter(issue ->
                        ("all".equals(state) || issue.open == "open".equals(state)) && issue.labels.containsAll(wanted))
                .sorted(Comparator.comparingInt(issue -> -issue.number))
                .map(FakeIssue::json);
    }

    private Reply edit(Call call) {
        call.write("issues", author == call.caller.actor() ? FakeRole.READ : FakeRole.WRITE);
        body = checked(call.json().path("body").asText(body));
        open = call.json().path("state").asText(open ? "open" : "closed").equals("open");
        return Reply.ok(json());
    }

    private Reply postComment(Call call) {
        call.write("issues", FakeRole.READ);
        return Reply.json(201, add(call.caller.actor(), call.json().path("body").asText()));
    }

    public void comment(FakeUser user, String text) {
        repo.site.run(() -> repo.site.webhooks.send(
                "issue_comment",
                repo,
                user,
                Json.of("action", "created", "comment", add(user, text), "issue", json())));
    }

    private ObjectNode add(FakeUser user, String text) {
        long id = repo.site.wideId();
        Instant now = repo.site.now();
        ObjectNode comment = Json.of(
                "id",
                id,
                "body",
                checked(text),
                "user",
                user.json(),
                "author_association",
                PullJson.association(repo, user));
        comments.add(
                Json.with(comment, "created_at", now, "updated_at", now, "url", repo.url() + "/issues/comments/" + id));
        return comment;
    }

    private static String checked(String text) {
        Refusal.maxCharacters(text, 65_536, "Issue", "body");
        return text;
    }

    private ObjectNode json() {
        ObjectNode json = Json.of(
                "id", repo.id * 1000 + number, "number", number, "title", title, "body", body, "user", author.json());
        Json.with(
                json,
                "state",
                open ? "open" : "closed",
                "labels",
                labels.stream()
                        .map(label -> Json.of(
                                "id",
                                repo.id + labels.indexOf(label),
                                "name",
                                label,
                                "color",
                                "ededed",
                                "default",
                                false)));
        Json.with(json, "url", repo.url() + "/issues/" + number, "html_url", repo.htmlUrl() + "/issues/" + number);
        return Json.with(
                json,
                "repository_url",
                repo.url(),
                "comments",
                comments.size(),
                "created_at",
                created,
                "updated_at",
                created,
                "closed_at",
                open ? null : created,
                "locked",
                false,
                "assignees",
                List.of(),
                "author_association",
                PullJson.association(repo, author));
    }

    public int number() {
        return number;
    }

    public String title() {
        return title;
    }

    public List<String> labels() {
        return labels;
    }

    public String body() {
        return repo.site.read(() -> body);
    }

    public boolean isOpen() {
        return repo.site.read(() -> open);
    }

    public List<String> comments() {
        return repo.site.read(() ->
                comments.stream().map(comment -> comment.get("body").asText()).toList());
    }

    public void close() {
        repo.site.run(() -> open = false);
    }
}
