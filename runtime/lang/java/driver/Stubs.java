package vouchdriver;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes stubs, which are objects of an interface that have a callback for each method. */
final class Stubs {
    private Stubs() {}

    /** Reports whether a parameter of a class, which is no functional interface, is declared to take a stub. */
    static boolean isDeclared(Class<?> raw) {
        return canImplement(raw) && Project.has(raw) && !methodsOf(raw).isEmpty() && !Project.hasAnyImplementation(raw);
    }

    private static boolean canImplement(Class<?> raw) {
        boolean isOpen = raw.isInterface() && !raw.isAnnotation() && !Callbacks.isSealed(raw);
        return isOpen && (Types.isOwn(raw) || Callbacks.methodOf(raw) != null);
    }

    /** Returns the methods that an interface leaves open, by their names. The first overload stands for all. */
    static Map<String, Method> methodsOf(Class<?> raw) {
        Map<String, Method> methods = new LinkedHashMap<>();
        for (Method method : Members.sorted(Arrays.asList(raw.getMethods()))) {
            if (Modifier.isAbstract(method.getModifiers()) && !Callbacks.isOfObject(method)) {
                methods.putIfAbsent(method.getName(), method);
            }
        }
        return methods;
    }

    /** Reports whether a value is a stub, and a class can take one. */
    static boolean fits(Value value, Class<?> raw) {
        if (!value.is("object") || !canImplement(raw)) {
            return false;
        }
        List<Value> parts = value.items();
        for (int i = 1; i < parts.size(); i += 2) {
            if (!parts.get(i).is("callback")) {
                return false;
            }
        }
        return !parts.isEmpty() || value.text().isEmpty();
    }

    /** Returns the stub for a value that fits. A key that matches no method is one that this side never calls. */
    static Object create(Value value, Type type, Decoder decoder, Options options) {
        Class<?> raw = Types.raw(type);
        List<String> names = new ArrayList<>(methodsOf(raw).keySet());
        Map<String, String> ids = new HashMap<>();
        List<Value> parts = value.items();
        for (int i = 0; i < parts.size(); i += 2) {
            int index = Host.matchField(parts.get(i).text(), raw, names);
            if (index >= 0) {
                ids.put(names.get(index), parts.get(i + 1).text());
            }
        }
        return Callbacks.implement(type, "stub", ids, decoder, options);
    }

    /** Reports whether an object is a stub or a callback. */
    static boolean isStub(Object object) {
        boolean isProxy = object != null && Proxy.isProxyClass(object.getClass());
        return isProxy && Proxy.getInvocationHandler(object) instanceof Callbacks;
    }
}
