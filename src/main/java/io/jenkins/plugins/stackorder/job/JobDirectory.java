package io.jenkins.plugins.stackorder.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.SavedPlanFile;
import io.jenkins.plugins.stackorder.redact.PrivateKeys;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A job's directory, on the machine that runs it. */
@Restricted(NoExternalUse.class)
public final class JobDirectory {
    private static final int LOG_CHUNK = 256 * 1024;
    private static final int SEARCHED_BYTES = 1024 * 1024;
    private static final Pattern CODE_OR_LOCKS = Pattern.compile("\\.(tf|tofu)(\\.json)?$|\\.lock\\.hcl$");

    private final Path path;

    public JobDirectory(String path) {
        this.path = Path.of(path);
    }

    /** Makes it empty and private: plans hold secrets in the clear. */
    public void reset() throws IOException {
        Folders.delete(path);
        Folders.createPrivate(path);
    }

    /** Writes the script. The saved plan of an apply must be in place. */
    public void prepare(Path root, Job job, JobDriver driver, @CheckForNull LookAheadTree lookAhead)
            throws IOException {

        Path stack = job.toolDirectory(root);
        if (job.phase() == Phase.APPLY) {
            extractLockFile();
        } else {
            for (String file : job.stack().varFiles()) {
                if (!Files.isRegularFile(job.varFile(root, file))) {
                    throw new DiagnosticException("The var file "
                            + Utf8Path.text(
                                    root.relativize(job.varFile(root, file).normalize()))
                            + " does not exist. Create it, or take it out of var_files.");
                }
            }
        }
        List<String> cached = new ProviderCache(root, job).linkCachedProviders();
        Path ignore = stack.resolve(job.dataDirectory()).resolveSibling(".gitignore");
        if (!Files.exists(ignore)) {
            FileOutput.writeString(ignore, "*\n");
        }
        Path temporary = path.resolve("job.new");
        FileOutput.writeString(temporary, JobScript.of(job, driver, root, Hook.findIn(root), lookAhead, cached));
        Files.move(temporary, JobFile.SCRIPT.in(path), StandardCopyOption.ATOMIC_MOVE);
    }

    /** The script reads in it whether the plan needs the stackorder provider. */
    private void extractLockFile() throws IOException {
        if (!SavedPlanFile.isZip(JobFile.PLAN.in(path))) {
            return;
        }
        try (ZipFile plan = new ZipFile(JobFile.PLAN.in(path).toFile())) {
            ZipEntry entry = plan.getEntry(ProviderCache.LOCK_FILE);
            if (entry != null) {
                FileOutput.write(
                        JobFile.PLANNED_LOCKS.in(path),
                        plan.getInputStream(entry).readAllBytes());
            }
        }
    }

    /** Whether the stack's own files or its saved plan name the stackorder provider. Only the job can rule it out. */
    public boolean namesProvider(Path root, Job job) throws IOException {
        List<Path> files;
        try (Stream<Path> own = Files.list(job.toolDirectory(root))) {
            files = Stream.concat(
                            Stream.of(JobFile.PLANNED_LOCKS.in(path)),
                            own.filter(file ->
                                    CODE_OR_LOCKS.matcher(file.toString()).find()))
                    .filter(file -> Files.isRegularFile(file) && Files.isReadable(file))
                    .toList();
        }
        for (Path file : files) {
            try (InputStream in = Files.newInputStream(file)) {
                if (new String(in.readNBytes(SEARCHED_BYTES), UTF_8).contains("stackorder/stackorder\"")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Asks the job to signal its running step once, and to start no other. */
    public void stop() throws IOException {
        if (!Files.isDirectory(path) || Files.exists(JobFile.STOP.in(path))) {
            return;
        }
        try {
            Files.move(JobFile.SPARE_STOP.in(path), JobFile.STOP.in(path), StandardCopyOption.ATOMIC_MOVE);
        } catch (NoSuchFileException notStarted) {
            FileOutput.write(JobFile.STOP.in(path), new byte[0]);
        }
    }

    public boolean hasExited() {
        return Files.exists(JobFile.EXIT.in(path));
    }

    /**
     * @param seen how much of the log the caller has passed on; null if it has forgotten, as after a restart
     * @param withLog false while the caller has no room for more of the log
     */
    public JobStatus status(@CheckForNull JobStatus.Cursor seen, boolean withLog) throws IOException {
        JobStatus.Cursor cursor = saveOrLoadCursor(seen);
        // A directory that is being wiped must not pass for that of a job which never ran.
        if (Stream.of(JobFile.STARTED, JobFile.LOG, JobFile.HEARTBEAT).noneMatch(file -> Files.exists(file.in(path)))) {
            return new JobStatus(
                    Files.exists(JobFile.SCRIPT.in(path)) ? JobStatus.State.PREPARED : JobStatus.State.ABSENT,
                    "",
                    cursor,
                    0,
                    false);
        }
        boolean exited = hasExited();
        byte[] bytes = withLog ? logFrom(cursor.offset()) : new byte[0];
        if (!exited) {
            bytes = withoutHeldPart(bytes, cursor.offset());
        }
        boolean ended = exited
                && (withLog
                        ? bytes.length < LOG_CHUNK
                        : JobFile.LOG.in(path).toFile().length() <= cursor.offset());
        int length = ended ? bytes.length : endOfWholeLines(bytes);
        String text = new String(bytes, 0, length, UTF_8);
        PrivateKeys keys = new PrivateKeys();
        if (cursor.inKey() && length > 0) {
            keys.maskNextLines(logBefore(cursor.offset()));
        }
        String visible = keys.maskNextLines(text);
        JobStatus.Cursor next =
                new JobStatus.Cursor(cursor.offset() + length, length > 0 ? keys.isInsideKey() : cursor.inKey());
        return new JobStatus(
                ended ? JobStatus.State.ENDED : exited ? JobStatus.State.EXITED : JobStatus.State.RUNNING,
                masked(visible),
                next,
                JobFile.HEARTBEAT.in(path).toFile().lastModified(),
                Files.exists(JobFile.LIBRARIES_WANTED.in(path)) && !Files.exists(JobFile.LIBRARIES_INSTALLED.in(path)));
    }

    /** A stage may print a sensitive output before it says that it is one. */
    private byte[] withoutHeldPart(byte[] bytes, long offset) throws IOException {
        Path held = JobFile.LOG_HELD.in(path);
        if (!Files.exists(held)) {
            return bytes;
        }
        String size = Files.readString(held).strip();
        long shown = size.matches("\\d{1,18}") ? Long.parseLong(size) : 0;
        return Arrays.copyOf(bytes, (int) Math.max(0, Math.min(bytes.length, shown - offset)));
    }

    private String masked(String text) throws IOException {
        List<String> masks = text.isEmpty() ? List.of() : JobCredentials.masksOf(path.toString());
        return masks.isEmpty() ? text : new Redactor(masks).redact(text);
    }

    /** If the cursor cannot be kept, as on a full disk, lines are only repeated after a restart. */
    private JobStatus.Cursor saveOrLoadCursor(@CheckForNull JobStatus.Cursor seen) {
        Path file = JobFile.LOG_CURSOR.in(path);
        JobStatus.Cursor start = new JobStatus.Cursor(0, false);
        try {
            JobStatus.Cursor stored = Files.exists(file) && Files.size(file) > 0
                    ? Json.MAPPER.readValue(file.toFile(), JobStatus.Cursor.class)
                    : start;
            if (seen != null && !seen.equals(stored) && Files.isDirectory(path)) {
                FileOutput.write(file, Json.MAPPER.writeValueAsBytes(seen));
            }
            return seen == null ? stored : seen;
        } catch (IOException e) {
            return seen == null ? start : seen;
        }
    }

    /** Enough to hold the beginning of a private key that goes on at the offset. */
    private String logBefore(long offset) throws IOException {
        long start = Math.max(0, offset - LOG_CHUNK);
        byte[] bytes = logFrom(start);
        return new String(bytes, 0, (int) Math.min(bytes.length, offset - start), UTF_8);
    }

    private byte[] logFrom(long offset) throws IOException {
        Path log = JobFile.LOG.in(path);
        if (log.toFile().length() <= offset) {
            return new byte[0];
        }
        try (InputStream in = Files.newInputStream(log)) {
            in.skipNBytes(offset);
            return in.readNBytes(LOG_CHUNK);
        }
    }

    private static int endOfWholeLines(byte[] bytes) {
        int end = bytes.length;
        while (end > 0 && bytes[end - 1] != '\n') {
            end--;
        }
        return end == 0 && bytes.length == LOG_CHUNK ? LOG_CHUNK : end;
    }
}
