package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** What a scan needs of the files in one directory. Nothing here depends on a stack's values. */
final class ModuleCode {
    static final String REMOTE_STATE = "data.terraform_remote_state.";

    private final String directory;
    private final Consumer<Diagnostic> warnings;
    private final NavigableMap<String, Declaration> declarations = new TreeMap<>();
    private final Map<String, Expression> locals = new HashMap<>();
    private final List<FileUse> fileUses = new ArrayList<>();
    private final Map<String, Optional<Set<String>>> usedOutputs = new HashMap<>();
    private final List<Declaration> calls;
    private final List<Declaration> remoteStates;
    private final List<Declaration> sharedOutputs;
    private final Map<String, Declaration> resources;
    private final BlockTypes types;
    private ModuleBlocks kept = ModuleBlocks.NONE;
    private boolean broken;

    @CheckForNull
    private BackendBlock backend;

    /**
     * @param files by path, in reading order
     * @param rawText gives the text of a file that does not parse
     */
    ModuleCode(
            String directory,
            Map<String, HclFile> files,
            UnaryOperator<String> rawText,
            Consumer<Diagnostic> warnings) {
        this.directory = directory;
        this.warnings = warnings;
        List<Body> bodies = new ArrayList<>();
        Map<String, Declaration> blocks = new HashMap<>();
        for (Map.Entry<String, HclFile> entry : files.entrySet()) {
            HclFile file = entry.getValue();
            bodies.add(file.body());
            broken |= !file.diagnostics().isEmpty();
            readBackend(entry.getKey(), file, rawText);
            NavigableMap<Integer, FileUse.Owner> owners = declare(file.body(), blocks);
            if (file.source().text().contains("file")) {
                fileUses.addAll(FileUse.in(file.body(), owners));
            }
        }
        types = BlockTypes.of(blocks.values());
        calls = startingWith("module.");
        remoteStates = startingWith(REMOTE_STATE);
        remoteStates.addAll(startingWith("data.tfe_outputs."));
        remoteStates.addAll(startingWith("ephemeral.tfe_outputs."));
        sharedOutputs = startingWith("data.stackorder_outputs.");
        sharedOutputs.addAll(startingWith("ephemeral.stackorder_outputs."));
        List<Declaration> readers = new ArrayList<>(remoteStates);
        readers.addAll(sharedOutputs);
        resources = readers.isEmpty() ? Map.of() : blocks;
        if (!readers.isEmpty() && !broken) {
            OutputUses uses = new OutputUses(bodies);
            readers.forEach(block -> usedOutputs.put(block.address(), uses.of(block)));
        }
    }

    private void readBackend(String path, HclFile file, UnaryOperator<String> rawText) {
        List<BackendBlock> blocks = BackendBlock.in(file.body(), this::reportMalformedBlock);
        if (blocks.isEmpty() && !file.diagnostics().isEmpty() && (backend == null || CodeFiles.isOverride(path))) {
            blocks = BackendBlock.guess(path, rawText.apply(path)).stream().toList();
        }
        for (BackendBlock block : blocks) {
            if (backend == null || backend.body() == null || CodeFiles.isOverride(path)) {
                backend = block;
            } else {
                warnings.accept(Diagnostic.warning(
                        block.location(),
                        "This is a second backend; the one at " + backend.location() + " counts. Remove one of them."));
            }
        }
    }

    /** Returns the blocks that can be repeated, by where they start. */
    private NavigableMap<Integer, FileUse.Owner> declare(Body file, Map<String, Declaration> resources) {
        file.blocks("locals", 0, this::reportMalformedBlock)
                .forEach(block ->
                        block.body().attributes().forEach(local -> locals.put(local.name(), local.expression())));
        file.blocks("variable", 1, this::reportMalformedBlock)
                .forEach(block -> merge(
                        declarations,
                        "var." + block.labels().get(0),
                        block,
                        block.body().literal()));
        file.blocks("output", 1, this::reportMalformedBlock)
                .forEach(block -> merge(declarations, "output." + block.labels().get(0), block, block.body()));
        file.blocks("provider", 1).stream()
                .filter(block -> block.labels().get(0).equals("tfe"))
                .forEach(block ->
                        merge(declarations, "provider." + ModuleBlocks.providerName(block), block, block.body()));
        List<Block> repeatable = new ArrayList<>(file.blocks("module", 1, this::reportMalformedBlock));
        List.of("resource", "data", "ephemeral")
                .forEach(type -> repeatable.addAll(file.blocks(type, 2, this::reportMalformedBlock)));
        file.blocks("check", 1)
                .forEach(check -> repeatable.addAll(check.body().blocks("data", 2, this::reportMalformedBlock)));
        NavigableMap<Integer, FileUse.Owner> owners = new TreeMap<>();
        for (Block block : repeatable) {
            String address = block.type() + "." + String.join(".", block.labels());
            boolean kept = block.type().equals("module")
                    || address.startsWith(REMOTE_STATE)
                    || block.labels().get(0).equals(StateRead.TFE_OUTPUTS)
                    || block.labels().get(0).equals("stackorder_outputs");
            Declaration declaration = merge(kept ? declarations : resources, address, block, block.body());
            fileUses.addAll(PathArguments.in(block, declaration));
            owners.put(block.range().start(), new FileUse.Owner(block.range().end(), declaration));
        }
        return owners;
    }

    private static Declaration merge(Map<String, Declaration> into, String address, Block block, Body body) {
        Declaration declaration = into.computeIfAbsent(address, absent -> new Declaration(address, block));
        declaration.merge(body);
        return declaration;
    }

    private void reportMalformedBlock(Diagnostic problem) {
        broken = true;
        warnings.accept(problem);
    }

    /** What it holds besides syntax trees. */
    long bytes() {
        return 600 + 400L * (declarations.size() + resources.size()) + 50L * locals.size() + 600L * fileUses.size();
    }

    BlockTypes types() {
        return types;
    }

    ModuleCode keepingBlocks(Collection<HclFile> files) {
        kept = new ModuleBlocks(files);
        return this;
    }

    ModuleBlocks blocks() {
        return kept;
    }

    /** Without {@link #keepingBlocks}, only those that reads of state need are known. */
    Optional<Declaration> provider(String name) {
        return kept.provider(name).or(() -> declaration("provider." + name));
    }

    String directory() {
        return directory;
    }

    /** Whether a part of the code could not be read. */
    boolean isBroken() {
        return broken;
    }

    Optional<BackendBlock> backend() {
        return Optional.ofNullable(backend);
    }

    Optional<Expression> local(String name) {
        return Optional.ofNullable(locals.get(name));
    }

    /** @param address such as {@code var.region}, {@code output.id} or {@code module.vpc} */
    Optional<Declaration> declaration(String address) {
        return Optional.ofNullable(declarations.get(address));
    }

    /** Only a module that reads another stack keeps them, as only its resources can pass an output of one on. */
    Optional<Declaration> resource(String typeAndName) {
        return Optional.ofNullable(resources.get("resource." + typeAndName));
    }

    Collection<Declaration> calls() {
        return calls;
    }

    Collection<Declaration> outputs() {
        return startingWith("output.");
    }

    Collection<Declaration> remoteStates() {
        return remoteStates;
    }

    List<Declaration> sharedOutputs() {
        return sharedOutputs;
    }

    private List<Declaration> startingWith(String prefix) {
        List<Declaration> found = new ArrayList<>();
        for (String address = declarations.ceilingKey(prefix);
                address != null && address.startsWith(prefix);
                address = declarations.higherKey(address)) {
            found.add(declarations.get(address));
        }
        return found;
    }

    List<FileUse> fileUses() {
        return fileUses;
    }

    /** The outputs that the code takes from a block that reads a stack, or null when it may take any. */
    @CheckForNull
    Set<String> usedOutputs(Declaration reader) {
        return usedOutputs.getOrDefault(reader.address(), Optional.empty()).orElse(null);
    }
}
