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
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** One thing that the host can call: a constructor, a method, or the reading or writing of a field. */
final class Callee {
    /** The way in which a member is offered. */
    enum Form {
        /** As Java has it. */
        PLAIN,
        /** As the writing of a field. */
        SETTER,
        /** As a function that takes an enum's constant before the member's own parameters. */
        UNBOUND,
        /** As the method "call" of a function that another callee returns. */
        RETURNED
    }

    final Form form;

    /** The class that it is listed with, which may have inherited it. For a returned function, that of its maker. */
    final Class<?> owner;

    final Member member;
    final Type[] parameterTypes;
    final Type resultType;

    /** The type that has the member, and fills in the variables in its signature. */
    private final Type context;

    private Callee(Form form, Class<?> owner, Member member, Type context) {
        this.form = form;
        this.owner = owner;
        this.member = member;
        this.context = context;
        ((AccessibleObject) member).setAccessible(true);
        parameterTypes = findParameterTypes();
        resultType = Generics.resolve(declaredResult(), context);
    }

    static Callee of(Class<?> owner, Member member) {
        boolean isUnbound = owner.isEnum() && !Members.isStatic(member);
        return new Callee(isUnbound ? Form.UNBOUND : Form.PLAIN, owner, member, owner);
    }

    static Callee setterOf(Class<?> owner, Field field) {
        return new Callee(Form.SETTER, owner, field, owner);
    }

    /** Returns the calling of the function that this one returns. */
    Callee callOfResult() {
        Type function = unwrappedResult();
        return new Callee(Form.RETURNED, owner, Callbacks.methodOf(Types.raw(function)), function);
    }

    /** Returns the parameters that the member declares. */
    Parameter[] parameters() {
        return member instanceof Executable ? ((Executable) member).getParameters() : new Parameter[0];
    }

    private Type[] findParameterTypes() {
        if (form == Form.SETTER) {
            return new Type[] {Generics.resolve(((Field) member).getGenericType(), context)};
        }
        List<Type> types = new ArrayList<>();
        if (form == Form.UNBOUND) {
            types.add(owner);
        }
        for (Parameter parameter : parameters()) {
            types.add(Generics.resolve(parameter.getParameterizedType(), context));
        }
        // equals is declared to take anything, but only says something of another object of its class.
        if (hasReceiver() && member.getName().equals("equals") && types.equals(List.of(Object.class))) {
            return new Type[] {owner};
        }
        return types.toArray(new Type[0]);
    }

    private Type declaredResult() {
        if (form == Form.SETTER) {
            return void.class;
        }
        if (member instanceof Method) {
            return ((Method) member).getGenericReturnType();
        }
        return member instanceof Field ? ((Field) member).getGenericType() : owner;
    }

    /** Returns the name by which the host knows it. */
    String name() {
        if (form == Form.RETURNED) {
            return "call";
        }
        return isConstructor() ? Project.nameOf(owner) : member.getName();
    }

    boolean isConstructor() {
        return member instanceof Constructor;
    }

    boolean hasReceiver() {
        return form != Form.UNBOUND && !isConstructor() && !Members.isStatic(member);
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
        boolean isOfRecord = form == Form.PLAIN && Types.isRecord(owner) && member instanceof Method;
        return isOfRecord && parameterTypes.length == 0 && Types.fieldNames(owner).contains(member.getName());
    }

    /** Returns the type of its result, without a future or an Optional around that. */
    Type unwrappedResult() {
        Type type = Types.awaited(resultType);
        return Types.raw(type) == Optional.class ? Types.argument(type, 0) : type;
    }

    /** Returns the project's class of which it returns one object, or null. */
    Class<?> makes() {
        Class<?> made = Types.raw(unwrappedResult());
        return !made.isArray() && Project.has(made) && !Types.isPlainEnum(made) ? made : null;
    }

    Object invoke(Object receiver, Object[] args) throws ReflectiveOperationException {
        if (form != Form.UNBOUND) {
            return invokeMember(receiver, args);
        }
        if (args[0] == null) {
            throw new Mismatch("there is no " + Project.nameOf(owner) + " to call it on");
        }
        return invokeMember(args[0], Arrays.copyOfRange(args, 1, args.length));
    }

    private Object invokeMember(Object receiver, Object[] args) throws ReflectiveOperationException {
        if (member instanceof Method) {
            return ((Method) member).invoke(receiver, args);
        }
        if (isConstructor()) {
            return ((Constructor<?>) member).newInstance(args);
        }
        if (form == Form.SETTER) {
            ((Field) member).set(receiver, args[0]);
            return null;
        }
        return ((Field) member).get(receiver);
    }
}
