package vouchdriver;

import com.sun.source.tree.MemberReferenceTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.Tree;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.type.ExecutableType;

/**
 * Finds where the project's code reaches the world through the platform or a library. It puts the driver's
 * variables and clock in place of the real ones, and leaves the rest to {@link FileProbes} and {@link ServiceProbes}.
 */
final class WorldProbes {
    private static final String ENVIRONMENT = " vouchdriver.Environment";
    private static final String PROGRAM = " vouchdriver.ProgramThread";
    private static final String TIME = " vouchdriver.VirtualTime";

    /** The static methods for which {@link VirtualTime} has one of the same name. */
    private static final Set<String> OF_TIME = Set.of(
        "java.lang.System.currentTimeMillis", "java.lang.System.nanoTime", "java.lang.Thread.sleep",
        "java.time.Clock.system", "java.time.Clock.systemUTC", "java.time.Clock.systemDefaultZone",
        "java.time.Clock.tickMillis", "java.time.Clock.tickSeconds", "java.time.Clock.tickMinutes",
        "java.time.InstantSource.system");

    private WorldProbes() {}

    /** Gives a tree the probes that it needs, after its children have got theirs. Reports whether it needs any. */
    static boolean probe(Plan plan, Tree tree) {
        Invocation call = invocationOf(plan, tree);
        if (call == null || plan.unit.isInProject(call.declaring)) {
            return false;
        }
        boolean isProbed = probeEnvironment(call) || probeTime(call) || probeNow(call);
        isProbed |= FileProbes.probe(call);
        isProbed |= ServiceProbes.probe(call);
        if (call instanceof MethodReference) {
            ((MethodReference) call).finish();
        }
        return isProbed;
    }

    /** Returns null for a tree that neither calls nor refers to a method or a constructor. */
    private static Invocation invocationOf(Plan plan, Tree tree) {
        boolean isCall = tree instanceof MethodInvocationTree;
        if (!isCall && !(tree instanceof NewClassTree) && !(tree instanceof MemberReferenceTree)) {
            return null;
        }
        Element element = plan.unit.element(isCall ? ((MethodInvocationTree) tree).getMethodSelect() : tree);
        if (!(element instanceof ExecutableElement) || !plan.unit.isWritten(tree)) {
            return null;
        }
        ExecutableElement method = (ExecutableElement) element;
        if (isCall) {
            return new WrittenCall(plan, method, (MethodInvocationTree) tree);
        }
        if (tree instanceof NewClassTree) {
            return new WrittenCall(plan, method, (NewClassTree) tree);
        }
        ExecutableType signature = plan.unit.signatureOf(tree);
        return signature == null ? null : new MethodReference(plan, method, (MemberReferenceTree) tree, signature);
    }

    private static boolean probeEnvironment(Invocation call) {
        switch (call.fullName()) {
            case "java.lang.System.getenv":
                call.redirect(ENVIRONMENT);
                return true;
            case "java.lang.System.exit":
                call.redirect(PROGRAM);
                return true;
            case "java.lang.Runtime.addShutdownHook":
                return call.wrapArgument(0, PROGRAM + ".hook(");
            case "java.lang.System.getProperty":
                return call.wrapArgument(0, ENVIRONMENT + ".property(");
            default:
                return false;
        }
    }

    private static boolean probeTime(Invocation call) {
        String name = call.fullName();
        if (OF_TIME.contains(name)) {
            call.redirect(TIME);
        } else if (name.equals("java.util.concurrent.TimeUnit.sleep")) {
            call.wrapReceiver(TIME + ".in(");
        } else if (name.equals("java.util.Date.new") && call.parameters.isEmpty()) {
            call.supplyArgument(TIME + ".currentTimeMillis()");
        } else if (name.equals("java.util.Calendar.getInstance") || makesCurrentCalendar(call)) {
            call.wrapResult(TIME + ".current(");
        } else {
            return false;
        }
        return true;
    }

    /** The other constructors of the class take the numbers of a date. */
    private static boolean makesCurrentCalendar(Invocation call) {
        return call.fullName().equals("java.util.GregorianCalendar.new") && !call.takesFirst("");
    }

    /** Every method of java.time that gives the present has an overload that takes a clock. */
    private static boolean probeNow(Invocation call) {
        boolean isNow = call.owner.startsWith("java.time.") && (call.name.equals("now") || call.name.equals("dateNow"));
        if (!isNow || call.takesFirst("java.time.Clock")) {
            return false;
        }
        if (call.parameters.isEmpty()) {
            call.supplyArgument(TIME + ".systemDefaultZone()");
        } else {
            call.wrapArgument(0, TIME + ".system(");
        }
        return true;
    }
}
