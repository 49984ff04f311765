package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** All that the apply of one plan depends on, beside the commit and the plan's own file. It is stored encrypted. */
@Restricted(NoExternalUse.class)
public record Seal(CallerSettings caller, Contents contents) {
    /**
     * What the plan's job found where it ran.
     *
     * @param root the absolute path of its checkout
     * @param namesRoot whether the saved plan holds that path, and so cannot be applied in another checkout
     * @param tree git's id of the commit's files
     * @param named the directories outside its own that the stack names as a whole
     * @param linked the digests of its {@link LinkedFiles}, by path
     * @param writes the paths that the plan says its apply will write
     * @param variables the root module's
     */
    public record Contents(
            String root,
            boolean namesRoot,
            String tree,
            List<SealedFile> files,
            List<ModuleVersion> modules,
            Set<String> named,
            Map<String, String> linked,
            Set<String> writes,
            RootVariables variables) {

        /** Whether the plan read code or variables that the commit does not give. */
        public boolean hasUncommittedInputs() {
            return files.stream()
                    .anyMatch(file -> file.origin().isInCheckout()
                            && (FileNames.isInput(file.path())
                                    || (!file.blob().isEmpty() && file.origin() != SealedFile.Origin.LOCK_FILE)));
        }

        /** Whether an archive of files goes with it. */
        public boolean hasArchive() {
            return files.stream().anyMatch(file -> file.kind() == SealedFile.Kind.FILE);
        }
    }
}
