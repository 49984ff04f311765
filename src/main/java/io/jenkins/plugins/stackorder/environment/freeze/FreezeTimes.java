package io.jenkins.plugins.stackorder.environment.freeze;

import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** When a freeze window holds: once, or every year, week or day, by the clocks of one time zone. */
@Restricted(NoExternalUse.class)
public final class FreezeTimes {
    private static final Pattern TIME = Pattern.compile(
            "(?:(?:(?<year>\\d{4})-)?(?<month>\\d\\d)-(?<day>\\d\\d)[ T]+|(?<weekday>[A-Za-z]{3,9}) +)?(?<hour>\\d\\d?):(?<minute>\\d\\d)");
    private static final DateTimeFormatter SHOWN = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm VV", Locale.ROOT);
    private static final int MOST_DAYS = 2 * 366;

    private enum Repeat {
        ONCE,
        YEARLY,
        WEEKLY,
        DAILY
    }

    /** @param once the only date that {@code days} accepts, if it does not repeat */
    private record Edge(Repeat repeat, Optional<LocalDate> once, Predicate<LocalDate> days, LocalTime time) {}

    private final ZoneId zone;
    private final Edge from;
    private final Edge until;

    /**
     * @param zone empty for UTC
     * @throws IllegalArgumentException with a message for users
     */
    public FreezeTimes(String from, String until, String zone) {
        this.zone = parseZone(zone);
        this.from = parse(from);
        this.until = parse(until);
        if (this.from.repeat() != this.until.repeat()) {
            throw new IllegalArgumentException("\"" + from + "\" and \"" + until
                    + "\" differ in form. Write both with a date, with a day of the week, or as a time alone.");
        }
        Optional<ZonedDateTime> start = next(this.from, Instant.EPOCH);
        Optional<ZonedDateTime> end = next(this.until, Instant.EPOCH);
        if (start.isEmpty()
                || end.isEmpty()
                || start.equals(end)
                || (this.from.repeat() == Repeat.ONCE && end.get().isBefore(start.get()))) {
            throw new IllegalArgumentException(
                    "The window from \"" + from + "\" until \"" + until + "\" is empty. Let it end after it begins.");
        }
    }

    /** @throws IllegalArgumentException with a message for users */
    public static ZoneId parseZone(String name) {
        try {
            return ZoneId.of(name.isEmpty() ? "UTC" : name);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "\"" + name + "\" is not a time zone, such as Europe/Paris."
                            + Suggestions.didYouMean(name, ZoneId.getAvailableZoneIds()),
                    e);
        }
    }

    /** @throws IllegalArgumentException with a message for users */
    public static String requireTime(String text) {
        parse(text);
        return text;
    }

    private static Edge parse(String text) {
        Matcher parts = TIME.matcher(text);
        String problem = "\"" + text
                + "\" is not a time. Write 2030-12-24 18:00 for once, 12-24 18:00 for every year, Fri 18:00 for every week, or 18:00 for every day.";
        if (!parts.matches()) {
            throw new IllegalArgumentException(problem);
        }
        try {
            LocalTime time =
                    LocalTime.of(Integer.parseInt(parts.group("hour")), Integer.parseInt(parts.group("minute")));
            if (parts.group("weekday") != null) {
                DayOfWeek day = Stream.of(DayOfWeek.values())
                        .filter(each ->
                                each.name().startsWith(parts.group("weekday").toUpperCase(Locale.ROOT)))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException(problem));
                return new Edge(Repeat.WEEKLY, Optional.empty(), date -> date.getDayOfWeek() == day, time);
            }
            if (parts.group("month") == null) {
                return new Edge(Repeat.DAILY, Optional.empty(), date -> true, time);
            }
            MonthDay day = MonthDay.of(Integer.parseInt(parts.group("month")), Integer.parseInt(parts.group("day")));
            if (parts.group("year") == null) {
                return new Edge(
                        Repeat.YEARLY,
                        Optional.empty(),
                        date -> day.atYear(date.getYear()).equals(date),
                        time);
            }
            LocalDate once = LocalDate.of(Integer.parseInt(parts.group("year")), day.getMonth(), day.getDayOfMonth());
            return new Edge(Repeat.ONCE, Optional.of(once), once::equals, time);
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(problem, e);
        }
    }

    /** When the window ends, as text, if it holds now. It includes its first minute, and not its last. */
    public Optional<String> endIfOpen(Instant now) {
        Optional<ZonedDateTime> start = next(from, now);
        return next(until, now)
                .filter(end -> start.isEmpty() || end.isBefore(start.get()))
                .map(SHOWN::format);
    }

    private Optional<ZonedDateTime> next(Edge edge, Instant after) {
        return edge.once()
                .map(Stream::of)
                .orElseGet(() -> Stream.iterate(LocalDate.ofInstant(after, zone), date -> date.plusDays(1))
                        .limit(MOST_DAYS))
                .filter(edge.days())
                .map(date -> at(date.atTime(edge.time())))
                .filter(time -> time.toInstant().isAfter(after))
                .findFirst();
    }

    /** A time that the clocks skip counts as the moment of the jump, which keeps a start and an end in their order. */
    private ZonedDateTime at(LocalDateTime time) {
        ZoneOffsetTransition jump = zone.getRules().getTransition(time);
        return jump != null && jump.isGap() ? jump.getInstant().atZone(zone) : time.atZone(zone);
    }
}
