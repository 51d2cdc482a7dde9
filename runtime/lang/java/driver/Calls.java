package vouchdriver;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the calls of one input. */
final class Calls {
    private final Api api;
    private final Options options;

    /** The results so far, by the index of their calls. */
    private final Map<Integer, Object> results = new HashMap<>();

    Calls(Api api, Options options) {
        this.api = api;
        this.options = options;
    }

    /** Returns the outcome of each call, up to the first constructor that fails. */
    List<Object> run(List<Object> calls) {
        List<Object> outcomes = new ArrayList<>();
        for (int index = 0; index < calls.size(); index++) {
            Map<String, Object> call = Json.asObject(calls.get(index));
            Member member = api.member(Json.asInt(call.get("id")));
            Map<String, Object> outcome = Json.object();
            outcomes.add(outcome);
            try {
                results.put(index, call(member, call, outcome));
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                outcome.put("error", Failure.of(e).toJson());
                if (member instanceof Constructor) {
                    break;
                }
            }
        }
        return outcomes;
    }

    /** Makes one call, fills in its outcome and returns its result. */
    private Object call(Member member, Map<String, Object> call, Map<String, Object> outcome)
            throws ReflectiveOperationException {
        Parameter[] parameters = Api.parametersOf(member);
        List<Object> given = Json.asList(call.get("args"));
        Object[] args = new Object[parameters.length];
        for (int i = 0; i < args.length; i++) {
            args[i] = Decoder.decode(new Value(given.get(i)), parameters[i].getParameterizedType());
        }
        List<Object> before = encodeArguments(args);
        if (options.wantsSource) {
            outcome.put("literals", Literals.arguments(args, parameters));
        }

        Object receiver = receiverOf(member, call.get("receiver"));
        Object result = invoke(member, receiver, args);
        if (Meter.isOverBudget()) {
            throw new Meter.OverBudget(); // the code has swallowed the first
        }

        // A method that returns its own object only does so that calls can be chained.
        boolean isChained = result != null && result == receiver;
        boolean isVoid = isChained || !(member instanceof Field || Api.hasResult(member));
        if (options.wantsSource && !isVoid) {
            outcome.put("results", Json.list(Literals.of(result, Object.class)));
        }
        outcome.put("value", Encoder.encodeResult(isVoid ? null : result, options.depth));
        if (isVoid) {
            outcome.put("void", true);
        }
        List<Object> after = encodeArguments(args);
        if (!after.equals(before)) {
            outcome.put("args", changes(before, after));
        }
        return result;
    }

    private Object receiverOf(Member member, Object earlierCall) throws ReflectiveOperationException {
        if (earlierCall != null) {
            return results.get(Json.asInt(earlierCall));
        }
        if (member instanceof Constructor || Modifier.isStatic(member.getModifiers())) {
            return null;
        }
        return Instances.blank(member.getDeclaringClass());
    }

    private static Object invoke(Member member, Object receiver, Object[] args) throws ReflectiveOperationException {
        if (member instanceof Constructor) {
            return ((Constructor<?>) member).newInstance(args);
        }
        if (member instanceof Field) {
            return ((Field) member).get(receiver);
        }
        return ((Method) member).invoke(receiver, args);
    }

    private List<Object> encodeArguments(Object[] args) {
        List<Object> encoded = new ArrayList<>();
        for (Object arg : args) {
            encoded.add(Encoder.encodeArgument(arg, options.depth));
        }
        return encoded;
    }

    /** Returns the arguments that a call has changed, with "absent" for the others. */
    private static List<Object> changes(List<Object> before, List<Object> after) {
        List<Object> changes = new ArrayList<>();
        for (int i = 0; i < after.size(); i++) {
            boolean isSame = after.get(i).equals(before.get(i));
            changes.add(isSame ? Json.list("absent") : after.get(i));
        }
        return changes;
    }
}
