package vouchdriver;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Describes callees to the host. */
final class Listing {
    private Listing() {}

    /** Returns a callee as the host reads it. */
    static Map<String, Object> of(Callee callee, boolean isPublic, ReturnedFunctions functions) {
        Class<?> owner = callee.owner;
        Class<?> declaring = functions.originOf(callee).member.getDeclaringClass();
        boolean isUnbound = callee.form == Callee.Form.UNBOUND;
        return Json.object(
            "role", role(callee),
            "class", functions.classOf(callee),
            "name", callee.name(),
            "params", parameters(callee),
            "file", Project.fileOf(Project.has(declaring) ? declaring : owner),
            "module", Project.folderOf(owner),
            "makes", makes(callee, functions),
            "public", isPublic,
            "private", Members.isPrivate(callee.member),
            "stateless", isStateless(callee),
            "unbound", isUnbound,
            "result", fullClassName(callee),
            "typeArguments", owner.getTypeParameters().length > 0 ? "<>" : "",
            "hasResult", (isUnbound || callee.member instanceof Method) && callee.hasValue(),
            "resultBits", ResultBits.of(callee.resultType));
    }

    private static String role(Callee callee) {
        if (callee.isConstructor()) {
            return "constructor";
        }
        if (callee.form == Callee.Form.SETTER) {
            return "setter";
        }
        if (!callee.hasReceiver()) {
            return "function";
        }
        return callee.member instanceof Field || callee.isAccessor() ? "field" : "method";
    }

    private static String makes(Callee callee, ReturnedFunctions functions) {
        Callee call = functions.callOf(callee);
        if (call != null) {
            return functions.classOf(call);
        }
        return callee.makes() == null ? "" : Project.nameOf(callee.makes());
    }

    /** Returns the class as a test would name it. An unbound function has none: it is called on its first argument. */
    private static String fullClassName(Callee callee) {
        switch (callee.form) {
            case UNBOUND:
                return "";
            case RETURNED:
                return callee.member.getDeclaringClass().getCanonicalName();
            default:
                return callee.owner.getCanonicalName();
        }
    }

    private static boolean isStateless(Callee callee) {
        Class<?> owner = callee.owner;
        if (callee.form == Callee.Form.RETURNED || owner.isEnum()) {
            return false;
        }
        if (!callee.hasReceiver()) {
            return Types.fields(owner).isEmpty();
        }
        return Types.isStateless(owner) && Members.defaultConstructor(owner) != null;
    }

    private static List<Object> parameters(Callee callee) {
        List<String> names = new ArrayList<>();
        boolean endsInVariadic = false;
        for (Parameter parameter : callee.parameters()) {
            names.add(parameter.getName());
            endsInVariadic = parameter.isVarArgs();
        }
        if (callee.form == Callee.Form.SETTER) {
            names.add(callee.member.getName());
        } else if (callee.form == Callee.Form.UNBOUND) {
            names.add(0, names.contains("self") ? "this" : "self");
        }
        List<Object> described = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            boolean isVariadic = endsInVariadic && i == names.size() - 1;
            described.add(Json.object(
                "name", names.get(i),
                "type", Descriptions.of(callee.parameterTypes[i]),
                "variadic", isVariadic,
                "optional", isVariadic));
        }
        return described;
    }
}
