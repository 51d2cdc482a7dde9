package vouchdriver;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Date;

/** Converts dates and durations. */
final class Times {
    private static final BigInteger NANOSECONDS_PER_SECOND = BigInteger.valueOf(1_000_000_000);

    private Times() {}

    /** Returns a date of a class, or null if that would lose a part of it. */
    static Object toDate(String text, Class<?> raw) {
        OffsetDateTime moment = parse(text);
        boolean isLocal = moment.getOffset().equals(ZoneOffset.UTC);
        if (raw == LocalDate.class) {
            return isLocal && moment.toLocalTime().equals(LocalTime.MIDNIGHT) ? moment.toLocalDate() : null;
        }
        if (raw == LocalDateTime.class) {
            return isLocal ? moment.toLocalDateTime() : null;
        }
        if (raw == Instant.class) {
            return moment.toInstant();
        }
        if (raw == Date.class) {
            Date date = Date.from(moment.toInstant());
            return date.toInstant().equals(moment.toInstant()) ? date : null;
        }
        return raw == ZonedDateTime.class ? moment.toZonedDateTime() : moment;
    }

    /** Reads a date, with or without a time and an offset. What it leaves out is midnight and UTC. */
    private static OffsetDateTime parse(String text) {
        if (text.length() == "yyyy-mm-dd".length()) {
            return LocalDate.parse(text).atStartOfDay().atOffset(ZoneOffset.UTC);
        }
        if (text.matches(".*(Z|[-+]\\d\\d:\\d\\d)")) {
            return OffsetDateTime.parse(text);
        }
        return LocalDateTime.parse(text).atOffset(ZoneOffset.UTC);
    }

    static Object encodeDate(Object date) {
        if (date instanceof Date) {
            return encodeDate(((Date) date).toInstant());
        }
        if (date instanceof Instant) {
            return Json.list("date", date.toString(), "instant");
        }
        if (date instanceof LocalDate || date instanceof LocalDateTime) {
            return Json.list("date", date.toString());
        }
        // RFC 3339 cannot spell an offset with seconds, such as a zone had before standard time.
        OffsetDateTime moment = OffsetDateTime.from((TemporalAccessor) date);
        if (moment.getOffset().getId().length() > "+hh:mm".length()) {
            return encodeDate(moment.toInstant());
        }
        return Json.list("date", DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(moment));
    }

    static Object toDuration(String nanoseconds) {
        BigInteger[] parts = new BigInteger(nanoseconds).divideAndRemainder(NANOSECONDS_PER_SECOND);
        return Duration.ofSeconds(parts[0].longValueExact(), parts[1].longValue());
    }

    static Object encodeDuration(Object value) {
        Duration duration = (Duration) value;
        BigInteger whole = BigInteger.valueOf(duration.getSeconds()).multiply(NANOSECONDS_PER_SECOND);
        return Json.list("duration", whole.add(BigInteger.valueOf(duration.getNano())).toString());
    }
}
