package vouchdriver;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.BaseStream;

/** Turns Java values into the drivers' form. */
final class Encoder {
    private static final int DRAIN = 200;
    private static final int MAX_DEPTH = 60;

    private final Set<Object> enclosing = Collections.newSetFromMap(new IdentityHashMap<>());
    private final boolean drain;

    private Encoder(boolean drain) {
        this.drain = drain;
    }

    /** Iterators and streams are used up only if drain is set. */
    static Object encode(Object value, boolean drain) {
        return new Encoder(drain).any(value);
    }

    private Object any(Object value) {
        if (value == null) {
            return Wire.of("null");
        }
        String kind = Api.scalarKind(value.getClass());
        if (kind != null && !kind.equals("any")) {
            return Wire.of(kind, text(value));
        }
        if (value instanceof Enum) {
            Enum<?> constant = (Enum<?>) value;
            return Wire.of("enum", constant.getDeclaringClass().getSimpleName(), constant.name(), any(constant.ordinal()));
        }
        if (enclosing.size() > MAX_DEPTH || !enclosing.add(value)) {
            return Wire.of("opaque", value.getClass().getSimpleName());
        }
        Object wire = composite(value);
        enclosing.remove(value);
        return wire;
    }

    private static String text(Object value) {
        if (value instanceof byte[]) {
            StringBuilder hex = new StringBuilder();
            for (byte b : (byte[]) value) {
                hex.append(Integer.toHexString(0x100 | b & 0xff), 1, 3);
            }
            return hex.toString();
        }
        return String.valueOf(value instanceof Character ? (Object) (int) (Character) value : value instanceof Date ? ((Date) value).toInstant()
            : value instanceof ZonedDateTime ? ((ZonedDateTime) value).toInstant() : value);
    }

    private Object composite(Object value) {
        List<Object> out = Wire.of(value instanceof Set ? "set" : "list");
        if (value instanceof Optional) {
            return any(((Optional<?>) value).orElse(null));
        } else if (value instanceof OptionalInt) {
            return any(((OptionalInt) value).isPresent() ? (Object) ((OptionalInt) value).getAsInt() : null);
        } else if (value instanceof OptionalLong) {
            return any(((OptionalLong) value).isPresent() ? (Object) ((OptionalLong) value).getAsLong() : null);
        } else if (value instanceof OptionalDouble) {
            return any(((OptionalDouble) value).isPresent() ? (Object) ((OptionalDouble) value).getAsDouble() : null);
        } else if (value instanceof Map.Entry) {
            return Wire.of("tuple", any(((Map.Entry<?, ?>) value).getKey()), any(((Map.Entry<?, ?>) value).getValue()));
        } else if (value instanceof Map) {
            out.set(0, "map");
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                out.add(any(entry.getKey()));
                out.add(any(entry.getValue()));
            }
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                out.add(any(Array.get(value, i)));
            }
        } else if (value instanceof Collection) {
            for (Object item : new ArrayList<>((Collection<?>) value)) {
                out.add(any(item));
            }
        } else if (drain && (value instanceof Iterator || value instanceof BaseStream || value instanceof Iterable && isUnnamed(value))) {
            Iterator<?> items = value instanceof Iterator ? (Iterator<?>) value
                : value instanceof Iterable ? ((Iterable<?>) value).iterator() : ((BaseStream<?, ?>) value).iterator();
            while (out.size() <= DRAIN && items.hasNext()) {
                out.add(any(items.next()));
            }
        } else {
            return Api.isOwn(value.getClass()) && !isUnnamed(value) ? object(value) : Wire.of("opaque", value.getClass().getSimpleName());
        }
        return out;
    }

    private static boolean isUnnamed(Object value) {
        return value.getClass().isSynthetic() || value.getClass().isAnonymousClass();
    }

    private Object object(Object value) {
        Class<?> type = value.getClass();
        List<Object> out = Wire.of("object", type.getSimpleName(), "");
        List<String> getters = new ArrayList<>();
        for (Method method : type.getDeclaredMethods()) {
            if (method.getParameterCount() == 0 && !Modifier.isPrivate(method.getModifiers())) {
                getters.add(Decoder.fold(method.getName()));
                if (method.getName().equals("toString") && !(Api.isRecord(type) && Modifier.isFinal(method.getModifiers()))) {
                    out.set(2, String.valueOf(value));
                }
            }
        }
        for (Field field : Api.fields(type)) {
            String name = Decoder.fold(field.getName());
            boolean visible = !Modifier.isPrivate(field.getModifiers()) || getters.contains(name) || getters.contains("get" + name) || getters.contains("is" + name);
            out.add(any(visible ? field.getName() : "_" + field.getName()));
            try {
                out.add(any(field.get(value)));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e); // Api.fields has made it accessible
            }
        }
        return out;
    }
}
