package io.jenkins.plugins.stackorder.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CronTest {
    /** 2 March 2026 is a Monday, and Paris puts its clocks forward on the 29th. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 6 * * *                        | 03-02T06:59 | 03-02T06:00
            0 6 * * *                        | 03-02T07:00 |
            */20 * * * *                     | 03-02T06:59 | 03-02T06:40
            5/15 * * * *                     | 03-02T06:04 | 03-02T05:50
            10-30/10,45 * * * *              | 03-02T06:44 | 03-02T06:30
            0 6 * * MON-fri                  | 03-01T06:00 |
            0 6 ? mar 0                      | 03-01T06:00 | 03-01T06:00
            0 6 15 * mon                     | 03-02T06:00 | 03-02T06:00
            0 6 15 * *                       | 03-02T06:00 |
            0 6 */2 * tue                    | 03-01T06:00 | 03-01T06:00
            CRON_TZ=Europe/Paris 0 6 * * *   | 03-28T05:10 | 03-28T05:00
            CRON_TZ=Europe/Paris 0 6 * * *   | 03-29T04:10 | 03-29T04:00
            TZ=EST 0 23 * * sun              | 03-02T04:00 | 03-02T04:00
            """)
    void findsTheLastFiringOfThePastHour(String schedule, String now, String firing) {
        assertThat(Cron.parse(schedule).lastFiring(Instant.parse("2026-" + now + ":30Z")))
                .isEqualTo(Optional.ofNullable(firing).map(time -> Instant.parse("2026-" + time + ":00Z")));
    }
}
