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

/** Implements any functional interface by asking the host. */
final class Callbacks implements InvocationHandler {
    /** The methods of Object that an interface may declare again, as Comparator does, and stay functional. */
    private static final Set<String> OF_OBJECT = Set.of("equals/1", "hashCode/0", "toString/0");

    /** The first result of a callback that has not fit during the running call. */
    private static volatile Mismatch mismatch;

    private final String id;
    private final Type resultType;
    private final Decoder decoder;
    private final Options options;

    private Callbacks(String id, Type resultType, Decoder decoder, Options options) {
        this.id = id;
        this.resultType = resultType;
        this.decoder = decoder;
        this.options = options;
    }

    /** The error with which a callback fails when the host says so. */
    private static final class CallbackError extends RuntimeException {
        private static final long serialVersionUID = 1;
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
    private static boolean isSealed(Class<?> raw) {
        try {
            return Types.isOwn(raw) && (Boolean) Class.class.getMethod("isSealed").invoke(raw);
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    /** Returns a callback of a type, or null if that is no functional interface. */
    static Object create(String id, Type type, Decoder decoder, Options options) {
        Class<?> raw = Types.raw(type);
        Method method = methodOf(raw);
        if (method == null) {
            return null;
        }
        Callbacks handler = new Callbacks(id, Generics.resolve(method.getGenericReturnType(), type), decoder, options);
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
        List<Object> encoded = new ArrayList<>();
        for (Object arg : args) {
            encoded.add(Encoder.encodeArgument(arg, options));
        }
        Map<String, Object> reply = Host.exchange("callback", Json.object("id", id, "args", encoded));
        try {
            if (Boolean.TRUE.equals(reply.get("fails"))) {
                throw failureOf(method);
            }
            boolean isVoid = resultType == void.class || resultType == Void.class;
            return isVoid ? null : decoder.decodeOrMismatch(new Value(reply.get("value")), resultType);
        } catch (Mismatch e) {
            if (mismatch == null) {
                mismatch = new Mismatch("a callback's result does not fit: " + e.getMessage());
            }
            throw e;
        }
    }

    private Object invokeOfObject(Object proxy, String name, Object[] args) {
        switch (name) {
            case "equals":
                return proxy == args[0];
            case "hashCode":
                return id.hashCode();
            default:
                return "callback " + id;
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
    private static Throwable failureOf(Method method) {
        Class<?>[] declared = method.getExceptionTypes();
        if (declared.length == 0 || declared[0].isAssignableFrom(CallbackError.class)) {
            return new CallbackError();
        }
        for (Constructor<?> constructor : Members.sorted(Arrays.asList(declared[0].getDeclaredConstructors()))) {
            Class<?>[] parameters = constructor.getParameterTypes();
            boolean takesMessage = parameters.length == 1 && parameters[0] == String.class;
            if ((takesMessage || parameters.length == 0) && constructor.trySetAccessible()) {
                return newFailure(constructor, takesMessage ? new Object[] {"CallbackError"} : new Object[0]);
            }
        }
        throw new Mismatch("no " + declared[0].getSimpleName() + " can be made");
    }

    private static Throwable newFailure(Constructor<?> constructor, Object[] args) {
        try {
            Throwable failure = (Throwable) constructor.newInstance(args);
            failure.addSuppressed(new CallbackError()); // marks it, and leaves its cause as it is
            return failure;
        } catch (ReflectiveOperationException e) {
            throw Failure.asMismatch(e, constructor.getDeclaringClass());
        }
    }
}
