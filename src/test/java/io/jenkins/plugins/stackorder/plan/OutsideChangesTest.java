package io.jenkins.plugins.stackorder.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutsideChangesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            update | {'a':1}        | {'a':2}              | {'a':1}       | {}          | true  | true
            update | {'a':1}        | {'a':2}              | {'a':3}       | {}          | true  | false
            update | {'a':1,'b':1}  | {'a':2,'b':1}        | {'a':1,'b':2} | {}          | true  | false
            update | {'a':1,'b':1}  | {'a':2,'b':1}        | {'a':2,'b':2} | {}          | false | false
            update | {'a':{}}       | {'a':{'owner':'me'}} | {'a':null}    | {}          | true  | true
            update | {'a':1,'id':1} | {'a':2,'id':1}       | {'a':1}       | {'id':true} | true  | true
            update | {'a':1,'b':1}  | {'a':2,'b':1}        | {'a':1}       | {'b':true}  | true  | false
            create | {'a':1,'id':1} | null                 | {'a':1}       | {'id':true} | true  | true
            create | {'a':1}        | null                 | {'a':2}       | {}          | true  | false
            create | {'a':1,'b':1}  | null                 | {'a':1}       | {}          | true  | false
            delete | {'a':1}        | {'a':2}              | null          | {}          | false | false
            """)
    void driftIsBlamedOnlyWhenTheCodeAsksForWhatTheStateHad(
            String action,
            String recorded,
            String real,
            String wanted,
            String unknown,
            boolean undone,
            boolean onlyDrift,
            @TempDir Path temp)
            throws IOException {
        String json = """
                {'resource_drift': [{'address': 'module.m[0].r.x', 'change': {'before': %2$s, 'after': %3$s}}],
                 'resource_changes': [{'address': 'module.m[0].r.x', 'mode': 'managed',
                   'change': {'actions': ['%1$s'], 'before': %3$s, 'after': %4$s, 'after_unknown': %5$s}}],
                 'configuration': {'root_module': {'module_calls': {'m': {'module': {'resources':
                   [{'address': 'r.x', 'expressions': {'a': {}, 'b': {}}}]}}}}}}
                """.formatted(action, recorded, real, wanted, unknown);

        OtherCauses causes = OutsideChanges.read(Files.writeString(temp.resolve("plan.json"), json.replace('\'', '"')));

        assertThat(causes.undone().contains("module.m[0].r.x")).isEqualTo(undone);
        assertThat(causes.drift().contains("module.m[0].r.x")).isEqualTo(onlyDrift);
    }
}
