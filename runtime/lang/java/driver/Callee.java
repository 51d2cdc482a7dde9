package vouchdriver;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One thing that the host can call: a constructor, a method, or the reading or writing of a field. */
final class Callee {
    /** The class that it is listed with, which may have inherited it. */
    final Class<?> owner;

    final Member member;
    final Type[] parameterTypes;
    final Type resultType;
    private final boolean isSetter;

    private Callee(Class<?> owner, Member member, boolean isSetter) {
        this.owner = owner;
        this.member = member;
        this.isSetter = isSetter;
        ((AccessibleObject) member).setAccessible(true);
        parameterTypes = findParameterTypes();
        resultType = Generics.resolve(declaredResult(), owner);
    }

    static Callee of(Class<?> owner, Member member) {
        return new Callee(owner, member, false);
    }

    static Callee setterOf(Class<?> owner, Field field) {
        return new Callee(owner, field, true);
    }

    private Parameter[] parameters() {
        return member instanceof Executable ? ((Executable) member).getParameters() : new Parameter[0];
    }

    private Type[] findParameterTypes() {
        if (isSetter) {
            return new Type[] {Generics.resolve(((Field) member).getGenericType(), owner)};
        }
        Parameter[] parameters = parameters();
        Type[] types = new Type[parameters.length];
        for (int i = 0; i < types.length; i++) {
            types[i] = Generics.resolve(parameters[i].getParameterizedType(), owner);
        }
        // equals is declared to take anything, but only says something of another object of its class.
        if (hasReceiver() && member.getName().equals("equals") && types.length == 1 && types[0] == Object.class) {
            types[0] = owner;
        }
        return types;
    }

    private Type declaredResult() {
        if (isSetter) {
            return void.class;
        }
        if (member instanceof Method) {
            return ((Method) member).getGenericReturnType();
        }
        return member instanceof Field ? ((Field) member).getGenericType() : owner;
    }

    boolean isConstructor() {
        return member instanceof Constructor;
    }

    boolean hasReceiver() {
        return !isConstructor() && !Members.isStatic(member);
    }

    boolean isAbstract() {
        return Modifier.isAbstract(member.getModifiers());
    }

    /** Reports whether it gives a value that is worth reporting. */
    boolean hasValue() {
        return !isConstructor() && resultType != void.class && Types.raw(Types.awaited(resultType)) != Void.class;
    }

    /** Reports whether it is the method that reads one of a record's components. */
    boolean isAccessor() {
        return Types.isRecord(owner) && member instanceof Method && parameterTypes.length == 0
            && Types.fieldNames(owner).contains(member.getName());
    }

    /** Returns the project's class of which it returns one object, or null. */
    Class<?> makes() {
        Type type = Types.awaited(resultType);
        Class<?> made = Types.raw(Types.raw(type) == Optional.class ? Types.argument(type, 0) : type);
        return !made.isArray() && Project.has(made) ? made : null;
    }

    Object invoke(Object receiver, Object[] args) throws ReflectiveOperationException {
        if (member instanceof Method) {
            return ((Method) member).invoke(receiver, args);
        }
        if (isConstructor()) {
            return ((Constructor<?>) member).newInstance(args);
        }
        if (isSetter) {
            ((Field) member).set(receiver, args[0]);
            return null;
        }
        return ((Field) member).get(receiver);
    }

    /** Returns it as the host reads it. */
    Map<String, Object> describe(boolean isPublic) {
        Class<?> declaring = member.getDeclaringClass();
        return Json.object(
            "role", role(),
            "class", Project.nameOf(owner),
            "name", isConstructor() ? Project.nameOf(owner) : member.getName(),
            "params", describeParameters(),
            "file", Project.fileOf(Project.has(declaring) ? declaring : owner),
            "module", Project.folderOf(owner),
            "makes", makes() == null ? "" : Project.nameOf(makes()),
            "public", isPublic,
            "private", Members.isPrivate(member),
            "stateless", isStateless(),
            "result", owner.getCanonicalName(),
            "typeArguments", owner.getTypeParameters().length > 0 ? "<>" : "",
            "hasResult", member instanceof Method && hasValue(),
            "resultBits", ResultBits.of(resultType));
    }

    private String role() {
        if (isConstructor()) {
            return "constructor";
        }
        if (isSetter) {
            return "setter";
        }
        if (Members.isStatic(member)) {
            return "function";
        }
        return member instanceof Field || isAccessor() ? "field" : "method";
    }

    private boolean isStateless() {
        if (!hasReceiver()) {
            return Types.fields(owner).isEmpty() && !owner.isEnum();
        }
        return Types.isStateless(owner) && Members.defaultConstructor(owner) != null;
    }

    private List<Object> describeParameters() {
        List<Object> described = new ArrayList<>();
        Parameter[] parameters = parameters();
        for (int i = 0; i < parameterTypes.length; i++) {
            boolean isVariadic = !isSetter && parameters[i].isVarArgs();
            described.add(Json.object(
                "name", isSetter ? member.getName() : parameters[i].getName(),
                "type", Descriptions.of(parameterTypes[i]),
                "variadic", isVariadic,
                "optional", isVariadic));
        }
        return described;
    }
}
