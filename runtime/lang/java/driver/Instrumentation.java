package vouchdriver;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreePath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.lang.model.element.Element;
import vouchdriver.Plan.Level;

/**
 * The instrumented text of a side's files, and their sites.
 *
 * <p>If that text does not compile, as when a method has outgrown the JVM's 64 KB, the members
 * on the lines of the errors are given fewer probes. The rest of the code keeps all of its own.
 */
final class Instrumentation {
    /** A program's classes are initialized for each input, so that counts as the input's work. */
    final boolean isProgram;

    final List<Object> sites = new ArrayList<>();

    /** Whether the project implements a collection, which one of the platform's might wrap. */
    boolean hasOwnCollections;

    /** Whether the code has any call that uses the world. */
    boolean usesWorld;

    private final List<Unit> units;

    /** How many of the units are the side's own files, which come first. */
    private final int ownUnits;

    private final Level level;

    /** The lines of each file on which errors have lowered the level, and the level for them. */
    private final Map<Unit, Map<Integer, Level>> lowered = new HashMap<>();

    private int classCount;

    Instrumentation(List<Unit> units, int ownUnits, Level level, boolean isProgram) {
        this.units = units;
        this.ownUnits = ownUnits;
        this.level = level;
        this.isProgram = isProgram;
    }

    /** Finds the sites anew, and returns the text of the side's own files and of each other that has changed. */
    Map<Unit, String> instrument() {
        sites.clear();
        Map<Unit, String> texts = new LinkedHashMap<>();
        for (Unit unit : units) {
            Plan plan = new Plan(unit, sites);
            plan.level = level;
            new Instrumenter(this, plan).scan(new TreePath(unit.tree), null);
            if (texts.size() < ownUnits || !plan.edits.isEmpty()) {
                texts.put(unit, plan.edits.apply());
            }
        }
        return texts;
    }

    /** Gives the members on some lines only branches, or nothing if they had no more than that. */
    void lower(Unit unit, Set<Integer> lines) {
        lowered.putIfAbsent(unit, new HashMap<>());
        Map<Integer, Level> levels = lowered.get(unit);
        for (int line : lines) {
            levels.put(line, levels.containsKey(line) ? Level.NOTHING : Level.BRANCHES);
        }
    }

    Level levelOf(Unit unit, Tree member) {
        Level lowest = level;
        if (member instanceof ClassTree || !lowered.containsKey(unit)) {
            return lowest;
        }
        int first = unit.lineAt(unit.start(member));
        int last = unit.lineAt(unit.end(member));
        for (Map.Entry<Integer, Level> entry : lowered.get(unit).entrySet()) {
            if (first <= entry.getKey() && entry.getKey() <= last && entry.getValue().compareTo(lowest) < 0) {
                lowest = entry.getValue();
            }
        }
        return lowest;
    }

    /** Takes note of a class whose members have been instrumented. */
    void addClass(Plan plan, ClassTree tree) {
        Element type = plan.unit.element(tree);
        hasOwnCollections |= type == null
            || plan.unit.isSubtype(type.asType(), "java.util.Collection")
            || plan.unit.isSubtype(type.asType(), "java.util.Map");
        if (!isProgram) {
            new Initializers(plan, classCount++).mark(tree);
        }
    }
}
