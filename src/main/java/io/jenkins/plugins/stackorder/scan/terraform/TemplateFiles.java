package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The calls of file functions in templates. Each template is parsed once. */
final class TemplateFiles {
    private static final Pattern CALL = Pattern.compile("file\\w{0,12}\\s*+\\(");
    private static final int LARGEST = 1 << 20;

    private final Tree tree;
    private final Map<String, List<FileUse>> uses = new HashMap<>();

    TemplateFiles(Tree tree) {
        this.tree = tree;
    }

    /** None for a template that cannot be read or parsed, which the tool reports. */
    List<FileUse> usesIn(Tree.Target template) {
        return template.status() == Tree.Status.FILE ? uses.computeIfAbsent(template.path(), this::read) : List.of();
    }

    private List<FileUse> read(String path) {
        try {
            String text = SourceText.decode(tree.read(path, LARGEST));
            if (!CALL.matcher(text).find()) {
                return List.of();
            }
            tree.memory().hold(Location.of(path), 20L * text.length());
            return FileUse.in(Hcl.parseTemplate(path, text), Collections.emptyNavigableMap());
        } catch (DiagnosticException e) {
            tree.memory().check();
            return List.of();
        }
    }
}
