package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The objects that a process makes once, for the calls that name a constructor in place of a receiver. */
final class SharedObjects {
    private final Api api;

    /** The object of each constructor, or the Mismatch that says why there is none. */
    private final Map<Object, Object> objects = new HashMap<>();

    /** The constructors that have used the world. Each input makes their objects anew, with its own variables. */
    private final List<Object> dependent = new ArrayList<>();

    SharedObjects(Api api) {
        this.api = api;
    }

    /** Makes those that calls need and that are missing, before their input begins. Reports whether any was. */
    boolean makeFor(List<Object> calls) {
        while (!dependent.isEmpty()) {
            objects.remove(dependent.remove(0));
        }
        int before = objects.size();
        for (Object call : calls) {
            Object id = Json.asObject(call).get("constructor");
            if (id != null && !objects.containsKey(id)) {
                VirtualTime.begin(VirtualTime.DEFAULT_NOW);
                objects.put(id, make(api.callee(Json.asInt(id))));
                if (!Uses.isEmpty()) {
                    dependent.add(id);
                }
            }
        }
        return objects.size() > before;
    }

    private static Object make(Callee maker) {
        Object[] args = new Object[maker.parameterTypes.length];
        if (args.length == 1 && maker.member instanceof Executable && ((Executable) maker.member).isVarArgs()) {
            args[0] = Array.newInstance(Types.raw(maker.parameterTypes[0]).getComponentType(), 0);
        } else if (args.length > 0) {
            return new Mismatch(Project.nameOf(maker.owner) + " cannot be made without arguments");
        }
        try {
            return maker.invoke(null, args);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            return Failure.asMismatch(e, maker.owner);
        }
    }

    Object get(Object id) {
        Object object = objects.get(id);
        if (object instanceof Mismatch) {
            throw (Mismatch) object;
        }
        return object;
    }
}
