package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What the scan asks of a kind of stack. Kinds build on the scan, so it finds them as services: each is named once, in
 * this interface's service file, and implements the engine's {@code StackKind}, which extends this.
 */
@Restricted(NoExternalUse.class)
public interface StackSource {
    /** A class of its own: loading a source loads this interface, so two threads could wait for each other. */
    final class Known {
        static final List<StackSource> ALL =
                ServiceLoader.load(StackSource.class, StackSource.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList();

        private Known() {}
    }

    static List<StackSource> all() {
        return Known.ALL;
    }

    /** Empty for a plain stack. */
    static Optional<StackSource> of(StackKindData kindData) {
        return all().stream()
                .filter(source -> source.kind().name().equals(kindData.kind().name()))
                .findFirst();
    }

    /** The kind of all stacks that it finds. */
    StackKindData.Kind kind();

    /** @param claimed directories that are no plain stacks, besides those of these stacks */
    record Found(List<ScannedCode> stacks, Set<String> claimed) {
        public static final Found NOTHING = new Found(List.of(), Set.of());
    }

    /**
     * Every scan calls it, so it has to be quick where the repository has no such files.
     *
     * @throws DiagnosticException if the files are not valid
     */
    Found find(ScanContext context);

    /** Whether editing this file can add or remove one of its stacks, or belongs to the code of one. */
    boolean reads(String path);

    /** Whether it looks into a file to see if it is one of its own. That does not make the file an input. */
    default boolean examines(String path) {
        return false;
    }

    /** Its stacks that may read one of these files, although the scan cannot list it as theirs. */
    default Set<String> mayRead(Graph graph, Collection<String> paths) {
        return Set.of();
    }

    /**
     * Adds the stacks that may depend on the affected ones in ways that a {@linkplain ScanPermissions.Confined
     * confined} scan cannot see.
     *
     * @return whether there were any
     */
    default boolean addUnseenDependents(Graph graph, AffectedStacks affectedStacks) {
        return false;
    }

    /** Whether a file of this name makes its directory a stack, as Terraform code does. */
    default boolean isCodeFile(String name) {
        return false;
    }

    /**
     * What a directory declares besides Terraform's blocks, so that its stack can be recognised after a rename.
     *
     * @param texts those of the directory's input files
     */
    default Set<String> declarations(Tree tree, String directory, List<String> texts) {
        return Set.of();
    }

    /** The program through which its stacks run the tool, by the name that version managers give it. */
    default Optional<String> wrapper() {
        return Optional.empty();
    }

    /** The key of the stack to which the state of one of its stacks belongs. */
    default String stateOwner(String key) {
        return key;
    }

    /** The files that one of its stacks is loaded from, and that concern only the stacks which list them. */
    default Stream<String> layers(Stack stack) {
        return Stream.empty();
    }

    /**
     * Whether a change of the edge's target affects the edge's source, which is one of this kind's stacks.
     *
     * @param configs the root file after the change and, if it is known, before it
     */
    default boolean propagates(Edge edge, List<RootConfig> configs) {
        return true;
    }

    static String stateOwnerOf(StackKindData kindData, String key) {
        return of(kindData).map(source -> source.stateOwner(key)).orElse(key);
    }

    static Stream<String> layersOf(Stack stack) {
        return of(stack.kindData()).stream().flatMap(source -> source.layers(stack));
    }

    /** A file that makes its directory a stack of any kind. */
    static boolean isCode(String path) {
        return FileNames.isCode(path) || all().stream().anyMatch(source -> source.isCodeFile(RepoPath.name(path)));
    }

    static boolean anyReads(String path) {
        return all().stream().anyMatch(source -> source.reads(path));
    }

    /** A file that stacks of any kind are made from. */
    static boolean isInput(String path) {
        return FileNames.isInput(path) || anyReads(path);
    }
}
