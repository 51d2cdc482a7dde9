package vouchdriver;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one input has done at the sites. Resetting and reporting it visit only the sites that it has touched. */
final class Tally {
    /** How often each entry and branch has been taken. */
    final long[] counts;

    long steps;
    long limit = Long.MAX_VALUE;
    boolean hasOverflowed;
    boolean hasWrapped;

    /** The most evaluations to keep for a comparison, which is 0 unless operands have been asked for. */
    int maxOperands;

    int maxKeys;

    /** The distance nearest to zero at each comparison, or infinity. */
    private final double[] distances;

    private final boolean[] isTouched;
    private final int[] touched;
    private int touchedCount;

    /** The evaluations of each comparison, by the operands that tell one from another. */
    private final Map<Integer, Map<Object, List<Object>>> operands = new LinkedHashMap<>();

    Tally(int sites) {
        counts = new long[sites];
        distances = new double[sites];
        isTouched = new boolean[sites];
        touched = new int[sites];
        Arrays.fill(distances, Double.POSITIVE_INFINITY);
    }

    synchronized void reset(Options options) {
        for (int i = 0; i < touchedCount; i++) {
            int site = touched[i];
            counts[site] = 0;
            distances[site] = Double.POSITIVE_INFINITY;
            isTouched[site] = false;
        }
        touchedCount = 0;
        operands.clear();
        steps = 0;
        hasOverflowed = false;
        hasWrapped = false;
        limit = options.steps == 0 ? Long.MAX_VALUE : options.steps;
        maxOperands = options.operands;
        maxKeys = options.keys;
    }

    void touch(int site) {
        if (!isTouched[site]) {
            addTouched(site);
        }
    }

    private synchronized void addTouched(int site) {
        if (!isTouched[site]) {
            isTouched[site] = true;
            touched[touchedCount++] = site;
        }
    }

    /** Keeps a distance if it is the nearest so far, which NaN and the infinities never are. */
    void addDistance(int site, double distance) {
        if (Math.abs(distance) < Math.abs(distances[site])) {
            touch(site);
            distances[site] = distance;
        }
    }

    /** Reports whether a comparison has room for another evaluation. */
    boolean wantsOperands(int site) {
        return maxOperands > 0 && countOperands(site) < maxOperands;
    }

    private synchronized int countOperands(int site) {
        return operands.getOrDefault(site, Map.of()).size();
    }

    synchronized boolean hasOperands(int site, Object identity) {
        return operands.getOrDefault(site, Map.of()).containsKey(identity);
    }

    /** Keeps an evaluation, unless one with the same identity has been kept. */
    synchronized void addOperands(int site, Object identity, Object subject, List<Object> against) {
        List<Object> evaluation = Json.list(site, subject);
        evaluation.addAll(against);
        operands.putIfAbsent(site, new LinkedHashMap<>());
        operands.get(site).putIfAbsent(identity, evaluation);
    }

    /** Returns the protocol's signal, without its empty fields. */
    synchronized Map<String, Object> toJson() {
        List<Object> branches = new ArrayList<>();
        List<Object> nearest = new ArrayList<>();
        for (int i = 0; i < touchedCount; i++) {
            int site = touched[i];
            if (counts[site] > 0) {
                branches.add(site);
                branches.add(counts[site]);
            } else if (Double.isFinite(distances[site])) {
                nearest.add(site);
                nearest.add(shortest(distances[site]));
            }
        }
        List<Object> evaluations = new ArrayList<>();
        for (Map<Object, List<Object>> ofSite : operands.values()) {
            evaluations.addAll(ofSite.values());
        }
        Map<String, Object> signal = Json.object("steps", steps);
        putUnlessEmpty(signal, "branches", branches);
        putUnlessEmpty(signal, "distances", nearest);
        putUnlessEmpty(signal, "operands", evaluations);
        if (hasWrapped) {
            signal.put("wrapped", true);
        }
        if (hasOverflowed) {
            signal.put("overflow", true);
        }
        return signal;
    }

    /** Returns a whole number as a long, which is quicker to write and to read. */
    private static Object shortest(double number) {
        if (number == (long) number) {
            return (long) number;
        }
        return number;
    }

    private static void putUnlessEmpty(Map<String, Object> signal, String name, List<Object> items) {
        if (!items.isEmpty()) {
            signal.put(name, items);
        }
    }
}
