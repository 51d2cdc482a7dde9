package vouchdriver;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * The time as the code under test sees it. Instrumented code calls the public methods in place of
 * those of System, Thread and Clock that have the same names. The JVM's own clock is left as it is.
 */
public final class VirtualTime {
    /** 2024-03-14T15:09:26.535Z, the time while a side loads and of an input that names none. */
    static final long DEFAULT_NOW = 1_710_428_966_535L;

    /** Each reading after so many moves the clock on, so that a loop which waits for it ends. */
    private static final int STILL_READINGS = 1000;

    private static final long NANOS_PER_MILLI = 1_000_000;

    /** When the input began, in milliseconds since 1970. */
    private static long start = DEFAULT_NOW;

    private static long elapsedNanos;
    private static long sleptNanos;
    private static long readings;

    private static volatile boolean sleepsForReal;

    private VirtualTime() {}

    /** Makes sleeping take real time and leave the clock alone, so that the loops of a service stay idle. */
    static void sleepForReal() {
        sleepsForReal = true;
    }

    /** Sets the clock, in milliseconds since 1970. */
    static synchronized void begin(long now) {
        start = now;
        elapsedNanos = 0;
        sleptNanos = 0;
        readings = 0;
    }

    /** Puts the time that has been slept, if any, into a signal. */
    static synchronized void addTo(Map<String, Object> signal) {
        if (sleptNanos > 0) {
            signal.put("slept", (double) sleptNanos / NANOS_PER_MILLI);
        }
    }

    /** Reads the clock, and returns the nanoseconds since the input began. */
    private static synchronized long read() {
        Uses.add("clock", "");
        readings++;
        if (readings > STILL_READINGS) {
            elapsedNanos = saturatedSum(elapsedNanos, NANOS_PER_MILLI);
        }
        return elapsedNanos;
    }

    private static synchronized void advance(long nanos) {
        elapsedNanos = saturatedSum(elapsedNanos, nanos);
        sleptNanos = saturatedSum(sleptNanos, nanos);
    }

    /** Adds two numbers that are not negative. Code that means to wait for ever sleeps for Long.MAX_VALUE. */
    private static long saturatedSum(long a, long b) {
        return a + Math.min(b, Long.MAX_VALUE - a);
    }

    public static synchronized long currentTimeMillis() {
        return start + read() / NANOS_PER_MILLI;
    }

    public static synchronized long nanoTime() {
        return start * NANOS_PER_MILLI + read();
    }

    /** Sets a calendar that has just been made to the present. */
    public static <T extends Calendar> T current(T calendar) {
        calendar.setTimeInMillis(currentTimeMillis());
        return calendar;
    }

    public static Clock system(ZoneId zone) {
        return new VirtualClock(Objects.requireNonNull(zone, "zone"));
    }

    /** Stands in for the method of InstantSource. */
    public static Clock system() {
        return systemUTC();
    }

    public static Clock systemUTC() {
        return system(ZoneOffset.UTC);
    }

    public static Clock systemDefaultZone() {
        return system(ZoneId.systemDefault());
    }

    public static Clock tickMillis(ZoneId zone) {
        return Clock.tick(system(zone), Duration.ofMillis(1));
    }

    public static Clock tickSeconds(ZoneId zone) {
        return Clock.tick(system(zone), Duration.ofSeconds(1));
    }

    public static Clock tickMinutes(ZoneId zone) {
        return Clock.tick(system(zone), Duration.ofMinutes(1));
    }

    public static void sleep(long millis) throws InterruptedException {
        sleep(millis, 0);
    }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        if (millis < 0 || nanos < 0 || nanos >= NANOS_PER_MILLI) {
            Thread.sleep(millis, nanos); // it refuses them with the platform's own error
        }
        sleepNanos(saturatedSum(TimeUnit.MILLISECONDS.toNanos(millis), nanos));
    }

    public static void sleep(Duration duration) throws InterruptedException {
        if (!duration.isNegative()) {
            sleepNanos(TimeUnit.NANOSECONDS.convert(duration));
        }
    }

    private static void sleepNanos(long nanos) throws InterruptedException {
        if (sleepsForReal || isInBackground(Thread.currentThread())) {
            // A background thread often sleeps in a loop with no end, which would spin and carry the clock away.
            TimeUnit.NANOSECONDS.sleep(nanos);
            return;
        }
        if (Thread.interrupted()) {
            throw new InterruptedException("sleep interrupted");
        }
        advance(nanos);
        Thread.yield(); // the code may be waiting for another thread
    }

    /** Virtual threads and those of the common pool are daemons too, but do work that the code waits for. */
    private static boolean isInBackground(Thread thread) {
        return thread.isDaemon() && (thread.getClass() == Thread.class || Types.isOwn(thread.getClass()));
    }

    /** Returns what stands in for a unit whose method sleep is about to be called. */
    public static Sleeper in(TimeUnit unit) {
        return new Sleeper(unit);
    }

    /** Sleeps as a TimeUnit does. */
    public static final class Sleeper {
        private final TimeUnit unit;

        private Sleeper(TimeUnit unit) {
            this.unit = unit;
        }

        public void sleep(long amount) throws InterruptedException {
            if (amount > 0) {
                sleepNanos(unit.toNanos(amount));
            }
        }
    }

    /** Stands in for the system's clock. */
    static final class VirtualClock extends Clock {
        private final ZoneId zone;

        private VirtualClock(ZoneId zone) {
            this.zone = zone;
        }

        @Override
        public ZoneId getZone() {
            return zone;
        }

        @Override
        public Clock withZone(ZoneId other) {
            return VirtualTime.system(other);
        }

        @Override
        public Instant instant() {
            long elapsed = read();
            return Instant.ofEpochMilli(start).plusNanos(elapsed);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof VirtualClock && zone.equals(((VirtualClock) other).zone);
        }

        @Override
        public int hashCode() {
            return zone.hashCode() + 1;
        }

        @Override
        public String toString() {
            return "SystemClock[" + zone + "]";
        }
    }
}
