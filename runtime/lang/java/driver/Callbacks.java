package vouchdriver;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Implements an interface by asking the host. Its default methods keep their own code. */
final class Callbacks implements InvocationHandler {
    /** The methods of Object that an interface may declare again, as Comparator does, and stay functional. */
    private static final Set<String> OF_OBJECT = Set.of("equals/1", "hashCode/0", "toString/0");

    /** The first result of a callback that has not fit during the running call, or method that a stub has lacked. */
    private static volatile Mismatch mismatch;

    private final Type type;
    private final String text;

    /** The ID of the callback for each method, by the method's name. */
    private final Map<String, String> ids;

    private final Decoder decoder;
    private final Options options;

    private Callbacks(Type type, String text, Map<String, String> ids, Decoder decoder, Options options) {
        this.type = type;
        this.text = text;
        this.ids = ids;
        this.decoder = decoder;
        this.options = options;
    }

    /** The error with which a callback fails when the host says so. */
    private static final class CallbackError extends RuntimeException {
        private static final long serialVersionUID = 1;

        CallbackError(String message) {
            super(message);
        }
    }

    /** Returns the one method that a functional interface leaves open, and null for another class. */
    static Method methodOf(Class<?> raw) {
        if (!raw.isInterface() || raw.isAnnotation() || isSealed(raw)) {
            return null;
        }
        Method found = null;
        for (Method method : Members.sorted(Arrays.asList(raw.getMethods()))) {
            if (!Modifier.isAbstract(method.getModifiers()) || isOfObject(method)) {
                continue;
            }
            if (found != null && !isOverride(method, found)) {
                return null;
            }
            if (found == null || found.getDeclaringClass().isAssignableFrom(method.getDeclaringClass())) {
                found = method;
            }
        }
        if (found == null) {
            return null;
        }
        // Comparable, Iterable and Closeable have one method too, but are not meant as functions.
        Class<?> declaring = found.getDeclaringClass();
        return Types.isOwn(declaring) || declaring.isAnnotationPresent(FunctionalInterface.class) ? found : null;
    }

    private static boolean isOverride(Method one, Method other) {
        return one.getDeclaringClass() != other.getDeclaringClass()
            && one.getName().equals(other.getName())
            && one.getParameterCount() == other.getParameterCount();
    }

    /** Reports whether a method is equals, hashCode or toString. */
    static boolean isOfObject(Method method) {
        return OF_OBJECT.contains(method.getName() + "/" + method.getParameterCount());
    }

    /** Goes by reflection, because the driver also runs on JDKs that have no sealed types. */
    static boolean isSealed(Class<?> raw) {
        try {
            return Types.isOwn(raw) && (Boolean) Class.class.getMethod("isSealed").invoke(raw);
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    /** Returns a callback of a type, or null if that is no functional interface. */
    static Object create(String id, Type type, Decoder decoder, Options options) {
        Method method = methodOf(Types.raw(type));
        if (method == null) {
            return null;
        }
        return implement(type, "callback " + id, Map.of(method.getName(), id), decoder, options);
    }

    /** Returns an object of an interface, with a text for its toString and a callback for each of some methods. */
    static Object implement(Type type, String text, Map<String, String> ids, Decoder decoder, Options options) {
        Class<?> raw = Types.raw(type);
        Callbacks handler = new Callbacks(type, text, ids, decoder, options);
        return Proxy.newProxyInstance(raw.getClassLoader(), new Class<?>[] {raw}, handler);
    }

    /** Returns and forgets the mismatch of a callback's result, which the code may have caught. It may be null. */
    static Mismatch takeMismatch() {
        Mismatch taken = mismatch;
        mismatch = null;
        return taken;
    }

    /** Reports whether an error is the one that a callback has thrown because the host said so. */
    static boolean isScripted(Throwable e) {
        Throwable[] suppressed = e.getSuppressed();
        return e instanceof CallbackError || suppressed.length > 0 && suppressed[0] instanceof CallbackError;
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
        Object[] args = given == null ? new Object[0] : given;
        if (method.getDeclaringClass() == Object.class) {
            return invokeOfObject(proxy, method.getName(), args);
        }
        if (method.isDefault()) {
            return invokeDefault(proxy, method, args);
        }
        String id = ids.get(method.getName());
        if (id == null) {
            throw remember(new Mismatch("the stub has no method " + method.getName()));
        }
        List<Object> encoded = new ArrayList<>();
        for (Object arg : args) {
            encoded.add(Encoder.encodeArgument(arg, options));
        }
        Map<String, Object> reply = Host.exchange("callback", Json.object("id", id, "args", encoded));
        try {
            if (Boolean.TRUE.equals(reply.get("fails"))) {
                throw failureOf(method, (String) reply.get("message"));
            }
            Type resultType = Generics.resolve(method.getGenericReturnType(), type);
            boolean isVoid = resultType == void.class || resultType == Void.class;
            return isVoid ? null : decoder.decodeOrMismatch(new Value(reply.get("value")), resultType);
        } catch (Mismatch e) {
            remember(new Mismatch("a callback's result does not fit: " + e.getMessage()));
            throw e;
        }
    }

    private static Mismatch remember(Mismatch found) {
        if (mismatch == null) {
            mismatch = found;
        }
        return found;
    }

    private Object invokeOfObject(Object proxy, String name, Object[] args) {
        switch (name) {
            case "equals":
                return proxy == args[0];
            case "hashCode":
                return text.hashCode();
            default:
                return text;
        }
    }

    /** Runs a method such as andThen. From JDK 16, only InvocationHandler can do so for the platform's interfaces. */
    private static Object invokeDefault(Object proxy, Method method, Object[] args) throws Throwable {
        Class<?> declaring = method.getDeclaringClass();
        if (!declaring.getModule().isOpen(declaring.getPackageName(), Callbacks.class.getModule())) {
            try {
                return InvocationHandler.class.getMethod("invokeDefault", Object.class, Method.class, Object[].class)
                    .invoke(null, proxy, method, args);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
        return MethodHandles.privateLookupIn(declaring, MethodHandles.lookup())
            .unreflectSpecial(method, declaring)
            .asFixedArity()
            .bindTo(proxy)
            .invokeWithArguments(args);
    }

    /** Returns an error of the class that a method declares, since that is the one which its callers handle. */
    private static Throwable failureOf(Method method, String message) {
        Class<?>[] declared = method.getExceptionTypes();
        if (declared.length == 0 || declared[0].isAssignableFrom(CallbackError.class)) {
            return new CallbackError(message);
        }
        List<Constructor<?>> constructors = Members.sorted(Arrays.asList(declared[0].getDeclaredConstructors()));
        for (Constructor<?> constructor : constructors) {
            boolean takesMessage = Arrays.equals(constructor.getParameterTypes(), new Class<?>[] {String.class});
            if (takesMessage && constructor.trySetAccessible()) {
                return newFailure(constructor, new Object[] {message == null ? "CallbackError" : message});
            }
        }
        for (Constructor<?> constructor : constructors) {
            if (constructor.getParameterCount() == 0 && constructor.trySetAccessible()) {
                return newFailure(constructor, new Object[0]);
            }
        }
        throw new Mismatch("no " + declared[0].getSimpleName() + " can be made");
    }

    private static Throwable newFailure(Constructor<?> constructor, Object[] args) {
        try {
            Throwable failure = (Throwable) constructor.newInstance(args);
            failure.addSuppressed(new CallbackError(null)); // marks it, and leaves its cause as it is
            return failure;
        } catch (ReflectiveOperationException e) {
            throw Failure.asMismatch(e, constructor.getDeclaringClass());
        }
    }
}
