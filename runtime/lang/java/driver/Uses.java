package vouchdriver;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Records what the code uses of the world, while the side loads and then for each input. Instrumented code calls the
 * public methods. Each gives back the value that it is put around, so it fits wherever that value does.
 */
public final class Uses {
    /**
     * Past this many, only the first use of each of the eight kinds is kept, and the first read and write that may
     * leave the working folder. That stays within the limit of 32.
     */
    private static final int MAX_OF_ANY_KIND = 22;

    /** Each is a kind and a name. */
    private static final Set<List<String>> USES = new LinkedHashSet<>();

    private static final Set<String> KINDS = new HashSet<>();

    private static boolean isService;

    private Uses() {}

    /** Leaves out what every service does: listening, and looking up the address of localhost for that. */
    static synchronized void expectListening() {
        isService = true;
    }

    /** Records that a host has been looked up. */
    static synchronized void addLookup(String host) {
        if (!isService || !host.equals("localhost")) {
            add("network", host);
        }
    }

    /** Forgets the uses so far. */
    static synchronized void reset() {
        if (!USES.isEmpty()) {
            USES.clear();
            KINDS.clear();
        }
    }

    static synchronized boolean isEmpty() {
        return USES.isEmpty();
    }

    /** Puts the uses, if there are any, into a signal or the API. */
    static synchronized void addTo(Map<String, Object> message) {
        if (USES.isEmpty()) {
            return;
        }
        List<Object> uses = new ArrayList<>();
        for (List<String> use : USES) {
            uses.add(Json.object("kind", use.get(0), "name", use.get(1)));
        }
        message.put("uses", uses);
    }

    /** Records a use, and returns true. */
    public static synchronized boolean add(String kind, String name) {
        if (isService && kind.equals("listen")) {
            return true;
        }
        boolean isOfFile = kind.equals("read") || kind.equals("write");
        boolean leavesFolder = isOfFile && (name.startsWith("/") || name.startsWith(".."));
        boolean isNewKind = KINDS.add(leavesFolder ? "far " + kind : kind);
        if (isNewKind || USES.size() < MAX_OF_ANY_KIND) {
            USES.add(List.of(kind, name));
        }
        if (isNewKind && kind.equals("listen")) {
            // A server may never end, and the host then gets no other signal.
            Host.send("signal", Json.object("uses", Json.list(Json.object("kind", kind, "name", name))));
        }
        return true;
    }

    /** Records a use of what a value names, such as a path or an address. {@link Targets#report} has the kinds. */
    public static <T> T of(String kind, T target) {
        Targets.report(kind, target);
        return target;
    }

    /** Records a use by way of an object, unless that is a stub. */
    public static <T> T through(String kind, String name, T object) {
        if (!Stubs.isStub(object)) {
            add(kind, name);
        }
        return object;
    }

    // Each of the following returns its value. The first argument is a call of add, which thus comes before the value.

    public static <T> T then(boolean added, T value) {
        return value;
    }

    public static boolean then(boolean added, boolean value) {
        return value;
    }

    public static int then(boolean added, int value) {
        return value;
    }

    public static long then(boolean added, long value) {
        return value;
    }

    public static double then(boolean added, double value) {
        return value;
    }

    /** Drops the object on which a static method is called, so that the method of another class is called instead. */
    public static <T> T instead(Object receiver) {
        return null;
    }
}
