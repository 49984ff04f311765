package io.jenkins.plugins.stackorder.outputs;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Offer;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.Sharing;
import io.jenkins.plugins.stackorder.lookahead.SharedUpstream;
import io.jenkins.plugins.stackorder.lookahead.Upstream;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.tool.Outputs;
import io.jenkins.plugins.stackorder.tool.StateObject;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides every read of shared outputs, and audits it. A server has one. */
public final class Exchange implements Sharing {
    private static final String READ = "outputs_read";

    private final Store store;
    private final Operator operator;
    private final Slots slots = new Slots();

    public Exchange(Store store, Operator operator) {
        this.store = store;
        this.operator = operator;
    }

    /** One read, with the row that the audit log gets of it. */
    private final class Request {
        private final String repo;
        private final String key;
        private final Map<String, String> details = new HashMap<>();
        private String actor;

        Request(String actor, String repo, String key) {
            this.actor = actor;
            this.repo = repo;
            this.key = key;
            details.put("repo", repo);
            details.put("stack", key);
        }

        /** Until the producer is found, the row is of the reader's own repository. */
        void from(Pass pass) {
            details.putAll(Map.of(
                    "repo", pass.repo(), "reader_repo", pass.repo(), "reader", pass.stack(), "run_id", pass.run()));
        }

        void audit(String action) throws IOException {
            store.audit().append(actor, action, repo + "//" + key, details);
        }

        Denial refused(Denial denial) throws IOException {
            details.put("reason", denial.code().toString());
            audit("outputs_refused");
            return denial;
        }

        /** Audits the read, and gives the names of the outputs to withhold. */
        <T> Set<String> serve(Offer offer, Map<String, T> outputs, Predicate<T> sensitive) throws IOException {
            Set<String> secret = new TreeSet<>(outputs.keySet());
            secret.removeIf(name -> !sensitive.test(outputs.get(name)));
            Set<String> withheld = offer.sensitive() ? Set.of() : secret;
            details.put("outputs", String.valueOf(outputs.size() - withheld.size()));
            details.put("sensitive", String.valueOf(secret.size() - withheld.size()));
            details.put("withheld", String.valueOf(withheld.size()));
            audit(READ);
            return withheld;
        }
    }

    void warn(String message) {
        operator.warn(message);
    }

    void requireEnabled() throws Denial {
        if (operator.grants().isEmpty()) {
            throw new Denial(
                    Denial.Code.OUTPUTS_DISABLED,
                    "Shared outputs are off. An administrator turns them on by granting a bucket; on the command line, set STACKORDER_STATE_BUCKETS.");
        }
    }

    /**
     * @param run what the caller says its run is
     * @param reader what the caller says its stack is
     */
    String readAsJob(String token, String run, String reader, String repo, String key) throws Denial, IOException {
        Pass pass = Pass.verify(store, token)
                .orElseThrow(() -> new Denial(Denial.Code.UNAUTHORIZED, "This is not the token of a job."));
        Request request = new Request("stackorder", repo, key);
        request.from(pass);
        Offer offer;
        try {
            Optional<RunRecord> record = store.repo(pass.repo()).runs().find(pass.run());
            record.ifPresent(found -> request.actor = found.terms().origin().actor());
            if (run.isEmpty() || reader.isEmpty()) {
                throw new Denial(Denial.Code.INVALID, "A job has to give run and reader.");
            }
            if (!run.equals(pass.run()) || !reader.equals(pass.stack())) {
                throw new Denial(Denial.Code.FORBIDDEN, "The token is for another run or another stack.");
            }
            offer = admit(request, running(record, pass), pass.stack());
        } catch (Denial e) {
            throw request.refused(e);
        }
        return read(request, offer);
    }

    /** An administrator reads any stack of a default branch, whatever its readers. What it withholds stays withheld. */
    String readAsUser(Route.User user, String repo, String key) throws Denial, IOException {
        Request request = new Request("apikey:" + user.name(), repo, key);
        Offer offer;
        try {
            if (!user.administrator()) {
                throw new Denial(Denial.Code.FORBIDDEN, "Only administrators read outputs with an API token.");
            }
            offer = offer(request);
        } catch (Denial e) {
            throw request.refused(e);
        }
        return read(request, offer);
    }

    private static RunRecord running(Optional<RunRecord> record, Pass pass) throws Denial {
        if (record.filter(RunRecord::superseded).isPresent()) {
            throw new Denial(Denial.Code.SUPERSEDED, "Run " + pass.run() + " is superseded.");
        }
        return record.filter(run -> !run.status().isOver())
                .filter(run -> run.find(pass.stack())
                        .filter(stack -> stack.status().isRunning()
                                && Pass.of(run, stack).equals(pass))
                        .isPresent())
                .orElseThrow(() -> new Denial(
                        Denial.Code.CONFLICT,
                        "The job of " + pass.stack() + " in run " + pass.run() + " has ended, and its token with it."));
    }

    private Offer admit(Request request, RunRecord run, String reader) throws Denial, IOException {
        String own = run.terms().source().repo();
        if (!operator.vouchesFor(run)) {
            throw new Denial(
                    Denial.Code.FORBIDDEN,
                    "Nothing shows that this job builds " + own
                            + ". Use its GitHub multibranch project, or ask an administrator to name the job for it.");
        }
        if (own.equalsIgnoreCase(request.repo)) {
            Offer offer = offer(request);
            if (!offer.lists(own, own, reader)) {
                throw new Denial(
                        Denial.Code.OUTPUTS_NOT_SHARED,
                        request.key + " does not share its outputs with " + reader
                                + ". List it under outputs.readers on the default branch.");
            }
            return offer;
        }
        // Another repository learns nothing of a stack that does not list it, not even that it exists.
        Offer offer = operator.related(request.repo, own)
                ? offers(request.repo, Set.of(request.key)).get(request.key)
                : null;
        if (offer != null) {
            request.details.put("repo", request.repo);
        }
        if (offer == null || !offer.lists(request.repo, own, reader)) {
            throw new Denial(
                    Denial.Code.NOT_FOUND,
                    "There is no stack " + request.repo + "//" + request.key + " that shares its outputs with " + own
                            + "//" + reader + ".");
        }
        return offer;
    }

    private Offer offer(Request request) throws Denial, IOException {
        try {
            return Optional.ofNullable(
                            operator.offers(request.repo, Set.of(request.key)).get(request.key))
                    .orElseThrow(() -> new Denial(
                            Denial.Code.NOT_FOUND,
                            "The default branch of " + request.repo + " has no stack " + request.key
                                    + ". A stack can be read once it is there."));
        } catch (DiagnosticException e) {
            throw new Denial(Denial.Code.NOT_FOUND, e.getMessage());
        }
    }

    private String read(Request request, Offer offer) throws Denial, IOException {
        Optional<StateObject> state = new Locations(store.repo(request.repo)).find(request.key);
        if (state.isEmpty()) {
            throw request.refused(new Denial(
                    Denial.Code.STATE_LOCATION_UNKNOWN,
                    "No apply or drift check has found the state of " + request.key
                            + " in a granted S3 bucket. Run one, or ask an administrator for a grant."));
        }
        if (!granted(request.repo, request.key, state.get())) {
            throw request.refused(new Denial(
                    Denial.Code.STATE_BUCKET_NOT_ALLOWED,
                    "The state of " + request.key + " is not under a grant of " + request.repo
                            + ". Ask an administrator for one."));
        }
        StateOutputs found = slots.read(operator.buckets(), state.get());
        return found.answer(
                request.repo, request.key, request.serve(offer, found.outputs(), StateOutputs.Output::sensitive));
    }

    private boolean granted(String repo, String key, StateObject state) {
        List<Grant> grants = operator.grants();
        boolean granted = grants.stream().anyMatch(grant -> grant.allows(repo, state));
        if (!granted && !grants.isEmpty()) {
            operator.warn(
                    "No grant of " + repo + " covers " + state + ", so the outputs of " + key + " are not served.");
        }
        return granted;
    }

    @Override
    public String token(RunRecord run, StackRecord stack) throws IOException {
        return Pass.of(run, stack).token(store);
    }

    @Override
    public Map<String, Offer> offers(String repo, Set<String> producers) throws IOException {
        try {
            return operator.grants().isEmpty() ? Map.of() : operator.offers(repo, producers);
        } catch (DiagnosticException unknownBranch) {
            return Map.of();
        }
    }

    /** A refusal is not audited here: the reader then asks the route, and is refused there. */
    @Override
    public Optional<SharedUpstream> preview(RunRecord run, String reader, Upstream producer) throws IOException {
        Request request =
                new Request(run.terms().origin().actor(), run.terms().source().repo(), producer.key());
        request.from(Pass.of(run, run.stack(reader)));
        Offer offer;
        try {
            requireEnabled();
            offer = admit(request, run, reader);
        } catch (Denial e) {
            return Optional.empty();
        }
        if (!mayBeGranted(run, producer.key())) {
            return Optional.empty();
        }
        request.details.put("look_ahead", "true");
        Map<String, Outputs.Output> served = new TreeMap<>(producer.outputs().values());
        Set<String> withheld = request.serve(offer, served, Outputs.Output::sensitive);
        served.keySet().removeAll(withheld);
        Map<String, StateOutputs.Output> known = new TreeMap<>();
        served.forEach((name, output) -> {
            if (output.whollyKnown()) {
                known.put(
                        name,
                        new StateOutputs.Output(
                                output.value().toString(), output.type().toString(), output.sensitive()));
            }
        });
        return Optional.of(new SharedUpstream(
                new Upstream(producer.key(), new Outputs(served, List.of()), producer.changed()),
                new StateOutputs(0, "", "", known).answer(request.repo, producer.key(), withheld)));
    }

    /** Else the reader would plan well, and be refused only once its producer is applied. */
    private boolean mayBeGranted(RunRecord run, String key) throws IOException {
        String repo = run.terms().source().repo();
        Optional<String> scanned = run.find(key).map(stack -> stack.subject().stateId());
        return scanned.isEmpty()
                || Stream.of(scanned.flatMap(StateObject::parse), new Locations(store.repo(repo)).find(key))
                        .flatMap(Optional::stream)
                        .anyMatch(state -> operator.grants().stream().anyMatch(grant -> grant.allows(repo, state)));
    }

    @Override
    public void locate(RunRecord run, String key, @CheckForNull StateObject state) throws IOException {
        String repo = run.terms().source().repo();
        Locations locations = new Locations(store.repo(repo));
        boolean granted = state != null && granted(repo, key, state);
        if ((granted || locations.find(key).isPresent()) && operator.believes(run)) {
            locations.record(key, run.id(), granted ? state : null);
        }
    }
}
