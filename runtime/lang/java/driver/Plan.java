package vouchdriver;

import com.sun.source.tree.Tree;
import java.util.List;
import java.util.Map;

/** The sites and the edits of one file, and the place in it that the {@link Instrumenter} has come to. */
final class Plan {
    // How instrumented code names the classes of the probes.
    static final String METER = " vouchdriver.Meter.";
    static final String ARITHMETIC = " vouchdriver.Arithmetic.";
    static final String COMPARISONS = " vouchdriver.Comparisons.";

    /** How much is put into a member of a class. Each level has all that those before it have. */
    enum Level { NOTHING, BRANCHES, EXPRESSIONS, MUTANTS }

    final Unit unit;
    final Edits edits;

    /** The level at this place. */
    Level level = Level.NOTHING;

    /** The innermost entry or branch around this place, or NO_SITE outside a function. */
    int parent = Meter.NO_SITE;

    /** How many mutants the file has so far. */
    int mutantCount;

    /** Those of all files, as the host reads them. */
    private final List<Object> sites;

    Plan(Unit unit, List<Object> sites) {
        this.unit = unit;
        this.sites = sites;
        edits = new Edits(unit.source);
    }

    /** Reports whether this place gets the probes of a level. */
    boolean has(Level wanted) {
        return parent != Meter.NO_SITE && level.compareTo(wanted) >= 0;
    }

    /** Lowers the level, if it is higher. */
    void limitTo(Level limit) {
        if (level.compareTo(limit) > 0) {
            level = limit;
        }
    }

    /** Adds the entry of a function, and makes it the parent. */
    int addEntry(Tree tree) {
        parent = sites.size();
        return add("entry", unit.start(tree));
    }

    int addBranch(Tree tree) {
        return add("branch", unit.start(tree));
    }

    int addComparison(Tree tree) {
        return add("comparison", unit.start(tree));
    }

    /** Adds a mutant at an offset, or returns NO_SITE if this place gets none. */
    int addMutant(int offset, String text) {
        if (!has(Level.MUTANTS)) {
            return Meter.NO_SITE;
        }
        int id = add("mutant", offset);
        site(id).put("text", text);
        mutantCount++;
        return id;
    }

    /** Returns the text of a mutant that puts one thing in place of another. */
    static String change(Object from, Object to) {
        return "`" + from + "` to `" + to + "`";
    }

    void markErrorPath(int branch) {
        site(branch).put("errorPath", true);
    }

    private int add(String kind, int offset) {
        sites.add(Json.object("kind", kind, "file", unit.file, "line", unit.lineAt(offset), "parent", parent));
        return sites.size() - 1;
    }

    private Map<String, Object> site(int id) {
        return Json.asObject(sites.get(id));
    }

    /** Puts text around a tree, and around all that has been put into it. */
    void wrap(Tree tree, String before, String after) {
        edits.open(unit.start(tree), before);
        edits.close(unit.end(tree), after);
    }

    /** Returns the statement that counts an entry or a branch. */
    static String hit(int site) {
        return METER + "hit(" + site + ");";
    }
}
