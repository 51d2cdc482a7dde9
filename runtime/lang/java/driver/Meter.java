package vouchdriver;

import java.util.BitSet;
import java.util.Map;

/**
 * Counts the branches of a measured side, stops an input that takes too many steps, and switches mutants.
 * Instrumented code calls the public methods, and those of {@link Arithmetic} and {@link Comparisons}.
 *
 * <p>The probes take no locks on their usual paths. Threads may therefore lose counts, but nothing else.
 */
public final class Meter {
    /** What a probe is given in place of a mutant's site if it has none. */
    static final int NO_SITE = -1;

    /** Equals no site, and not NO_SITE either. */
    private static final int NO_MUTANT = -2;

    private static final int SITES = Integer.getInteger("vouch.sites", 0);
    private static final Tally OF_INPUT = new Tally(SITES);

    /** Takes what belongs to no input, and is never read. */
    private static final Tally DISCARDED = new Tally(SITES);

    /** The classes whose static initializers are running. */
    private static final BitSet INITIALIZING = new BitSet();

    /** Where the probes record at the moment. */
    static Tally tally = DISCARDED;

    /** The site of the mutant that is on at the moment. */
    static int mutant = NO_MUTANT;

    private static int mutantOfInput = NO_MUTANT;
    private static boolean isInInput;

    private Meter() {}

    /**
     * Stops an input that takes too long to be worth comparing. Code that catches even an Error
     * meets it again at its next step, and {@link #isOverBudget} has the last word on the outcome.
     */
    static final class OverBudget extends Error {
        private static final long serialVersionUID = 1;

        OverBudget() {
            super(null, null, false, false);
        }
    }

    /** Begins an input, with the site of its mutant or null. */
    static synchronized void start(Options options, Object mutantSite) {
        OF_INPUT.reset(options);
        mutantOfInput = mutantSite == null ? NO_MUTANT : Json.asInt(mutantSite);
        isInInput = true;
        INITIALIZING.clear(); // an initializer that throws does not say that it has ended
        switchState();
    }

    /** Ends an input and returns its signal, or null if there is no input. */
    static synchronized Map<String, Object> finish() {
        if (!isInInput) {
            return null;
        }
        isInInput = false;
        switchState();
        Map<String, Object> signal = OF_INPUT.toJson();
        Uses.addTo(signal);
        VirtualTime.addTo(signal);
        return signal;
    }

    static boolean isOverBudget() {
        return OF_INPUT.steps > OF_INPUT.limit;
    }

    private static void switchState() {
        boolean isAttributed = isInInput && INITIALIZING.isEmpty();
        tally = isAttributed ? OF_INPUT : DISCARDED;
        mutant = isAttributed ? mutantOfInput : NO_MUTANT;
    }

    /**
     * Marks the start of a class's initialization, and returns true. That happens during whichever input first
     * uses the class, and lasts for all later ones, so neither a mutant nor the budget may interfere with it.
     */
    public static synchronized boolean beginLoading(int type) {
        INITIALIZING.set(type);
        switchState();
        return true;
    }

    /** Marks the end of a class's initialization, and returns true. */
    public static synchronized boolean endLoading(int type) {
        INITIALIZING.clear(type);
        switchState();
        return true;
    }

    /** Counts an entry or a branch, and returns true. */
    public static boolean hit(int site) {
        Tally current = tally;
        if (current.counts[site]++ == 0) {
            current.touch(site);
        }
        if (++current.steps > current.limit) {
            throw new OverBudget();
        }
        return true;
    }

    /** Counts the outcome of a condition, whose false branch is the site after its true one. */
    public static boolean test(boolean outcome, int whenTrue) {
        hit(outcome ? whenTrue : whenTrue + 1);
        return outcome;
    }

    /** Counts a pattern's true branch in place of its false one, which has been counted beforehand. */
    public static boolean matched(int whenTrue) {
        Tally current = tally;
        current.counts[whenTrue + 1]--;
        current.steps--;
        return hit(whenTrue);
    }

    /** Returns the status for Runtime.halt, which runs no shutdown hooks, after sending the signal. */
    public static int halting(int status) {
        sendSignal();
        return status;
    }

    /** Tells the host what the input has done, when the code is ending the process. */
    static void sendSignal() {
        Map<String, Object> signal = finish();
        if (signal != null) {
            Host.send("signal", signal);
        }
    }

    /** Reports whether a mutant is on. */
    public static boolean isOn(int site) {
        return site == mutant;
    }

    // Each of the following returns its value, changed if the mutant is on. They are not
    // overloads, so that the compiler has no choice to make that the source did not have.

    public static boolean changeBoolean(boolean value, int site) {
        return site == mutant ? !value : value;
    }

    public static int changeInt(int value, int site) {
        return site == mutant ? value + 1 : value;
    }

    public static long changeLong(long value, int site) {
        return site == mutant ? value + 1 : value;
    }

    public static float changeFloat(float value, int site) {
        return site == mutant ? value + 1 : value;
    }

    public static double changeDouble(double value, int site) {
        return site == mutant ? value + 1 : value;
    }

    public static String changeString(String value, int site) {
        return site == mutant ? value + "X" : value;
    }
}
