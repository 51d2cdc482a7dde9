package vouchdriver;

import java.util.BitSet;
import java.util.List;

/** Notes the lines of a measured side that are reached, and stops an input that takes too many steps. */
public final class Meter {
    private static final BitSet REACHED = new BitSet();

    /** The lines that the host has not been told of. It does not listen until the first input. */
    private static final List<Object> UNREPORTED = Json.list();

    private static boolean hasStarted;
    private static long steps;
    private static long limit = Long.MAX_VALUE;

    private Meter() {}

    /** Stops an input that takes too long to be worth comparing. */
    static final class OverBudget extends Error {
        private static final long serialVersionUID = 1;
    }

    /** Is called before each statement of the side. */
    public static void hit(int line) {
        if (!REACHED.get(line)) {
            reach(line);
        }
        steps++;
        if (steps > limit) {
            throw new OverBudget();
        }
    }

    /** Reports a line at once, because the code may end the process at any point. */
    private static synchronized void reach(int line) {
        REACHED.set(line);
        UNREPORTED.add(line);
        if (hasStarted) {
            report();
        }
    }

    private static void report() {
        Host.send("signal", Json.object("lines", UNREPORTED));
        UNREPORTED.clear();
    }

    /** Begins an input. A budget of 0 is no limit. */
    static synchronized void start(long budget) {
        hasStarted = true;
        steps = 0;
        limit = budget == 0 ? Long.MAX_VALUE : budget;
        if (!UNREPORTED.isEmpty()) {
            report();
        }
    }

    /** Returns how many statements the input has run. */
    static long steps() {
        return steps;
    }
}
