package vouchdriver;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Makes the calls of one input. */
final class Calls {
    private final Api api;
    private final Options options;
    private final SharedObjects shared;
    private final Decoder decoder;

    /** The callee of each kept call, by the call's index. */
    private final Map<Integer, Callee> makers = new HashMap<>();

    /** It is null unless source is asked for. */
    private final Literals literals;

    Calls(Api api, Options options, SharedObjects shared, Pipes pipes) {
        this.api = api;
        this.options = options;
        this.shared = shared;
        decoder = new Decoder(options, pipes);
        literals = options.wantsSource ? new Literals() : null;
    }

    /** Returns the outcome of each call, up to the first kept one that fails. */
    List<Object> run(List<Object> calls) {
        List<Object> outcomes = new ArrayList<>();
        Callbacks.takeMismatch(); // a thread of the last input may have left one
        for (int index = 0; index < calls.size(); index++) {
            Call call = new Call(Json.asObject(calls.get(index)), index, index == calls.size() - 1);
            Map<String, Object> outcome = call.run();
            outcomes.add(outcome);
            if (call.isKept && outcome.containsKey("error")) {
                break;
            }
        }
        return outcomes;
    }

    /** Returns the result of a future. If that has failed, so does this, as a method does that is invoked. */
    static Object await(Object future) throws InvocationTargetException {
        try {
            return (future instanceof Future ? (Future<?>) future : ((CompletionStage<?>) future).toCompletableFuture())
                .get();
        } catch (ExecutionException e) {
            throw new InvocationTargetException(e.getCause());
        } catch (InterruptedException e) {
            throw new InvocationTargetException(e);
        }
    }

    /** Returns the iterator of a result that is declared to be no more than an Iterable, and another as it is. */
    static Object lazily(Callee callee, Object result) {
        boolean isLazy = result instanceof Iterable && !(result instanceof Collection);
        return isLazy && Types.raw(callee.resultType) == Iterable.class ? ((Iterable<?>) result).iterator() : result;
    }

    /** Returns what an Optional holds, or null, and another result as it is. */
    private static Object unwrap(Object result) {
        return result instanceof Optional ? ((Optional<?>) result).orElse(null) : result;
    }

    private List<Map.Entry<String, Callee>> getters() {
        List<Map.Entry<String, Callee>> getters = new ArrayList<>();
        for (Object item : options.getters) {
            Map<String, Object> getter = Json.asObject(item);
            Callee callee = api.callee(Json.asInt(getter.get("id")));
            if (callee.form != Callee.Form.RETURNED) { // a function in a result stays opaque
                getters.add(Map.entry((String) getter.get("key"), callee));
            }
        }
        return getters;
    }

    /** One call, and its outcome. */
    private final class Call {
        final boolean isKept;
        private final Map<String, Object> request;
        private final Callee callee;
        private final List<Object> given;
        private final int index;
        private final boolean isLast;
        private final Map<String, Object> outcome = Json.object();

        /** What a test can say of the call besides its literals, if source is asked for. */
        private final Map<String, Object> source = Json.object();

        Call(Map<String, Object> request, int index, boolean isLast) {
            this.request = request;
            this.index = index;
            this.isLast = isLast;
            callee = api.callee(Json.asInt(request.get("id")));
            given = Json.asList(request.get("args"));
            isKept = callee.isConstructor() || Boolean.TRUE.equals(request.get("keep"));
        }

        Map<String, Object> run() {
            Failure failure;
            try {
                failure = perform();
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                failure = Failure.of(e);
                if (literals != null && e instanceof InvocationTargetException && e.getCause() != null) {
                    source.put("errorType", literals.catchableType(e.getCause()));
                }
            }
            // The code may have swallowed either of these.
            Mismatch mismatch = Callbacks.takeMismatch();
            if (mismatch != null) {
                failure = Failure.of(mismatch);
            } else if (Meter.isOverBudget()) {
                failure = Failure.overBudget();
            }
            if (failure != null) {
                outcome.keySet().retainAll(List.of("literals", "source"));
                outcome.put("error", failure.toJson());
            }
            return outcome;
        }

        /** Fills in the outcome. Returns null, unless the call was to be kept and has no result. */
        private Failure perform() throws ReflectiveOperationException {
            Object receiver = callee.hasReceiver() ? receiver() : null;
            Object[] args = new Object[callee.parameterTypes.length];
            for (int i = 0; i < args.length; i++) {
                args[i] = decoder.decodeOrMismatch(new Value(given.get(i)), callee.parameterTypes[i]);
            }
            List<Object> before = encodeArguments(args);
            if (literals != null) {
                source.put("receiver", literals.makerOf(receiver));
                outcome.put("literals", literals.begin(callee, receiver, args));
                outcome.put("source", source);
                source.put("parameterTypes", literals.typesOf(callee.parameterTypes));
                source.put("resultTypes", callee.hasValue() ? literals.typesOf(callee.resultType) : List.of());
            }

            Object result = callee.invoke(receiver, args);
            if (result != null && Types.isFuture(Types.raw(callee.resultType))) {
                result = await(result);
            }
            boolean isSelf = result != null && result == receiver;
            if (isSelf) {
                outcome.put("self", true);
            }
            if (!isKept) {
                report(result, isSelf);
            } else if (!keep(result)) {
                return new Failure("returned", "", "it has no result");
            }
            List<Object> after = encodeArguments(args);
            if (!after.equals(before)) {
                outcome.put("args", changes(before, after));
                if (literals != null) {
                    source.put("changed", literals.changed(args, before, after));
                }
            }
            return null;
        }

        private Object receiver() {
            if (callee.form == Callee.Form.RETURNED) {
                return returnedFunction();
            }
            Object receiver;
            if (request.containsKey("receiver")) {
                receiver = decoder.kept.get(Json.asInt(request.get("receiver")));
            } else if (request.containsKey("constructor")) {
                receiver = shared.get(request.get("constructor"));
            } else {
                receiver = anyObject();
            }
            if (!callee.owner.isInstance(receiver)) {
                throw new Mismatch("there is no " + Project.nameOf(callee.owner) + " to call it on");
            }
            return receiver;
        }

        /** Goes by a function's maker, since its class does not tell what types it takes. */
        private Object returnedFunction() {
            int source = request.containsKey("receiver") ? Json.asInt(request.get("receiver")) : -1;
            if (api.callOf(makers.get(source)) != callee) {
                throw new Mismatch("there is no such function to call");
            }
            return decoder.kept.get(source);
        }

        private Object anyObject() {
            Constructor<?> constructor = Members.defaultConstructor(callee.owner);
            try {
                return constructor == null ? null : constructor.newInstance();
            } catch (ReflectiveOperationException e) {
                throw Failure.asMismatch(e, callee.owner);
            }
        }

        /** Returns false if there is nothing to keep. */
        private boolean keep(Object result) {
            Object object = unwrap(result);
            if (object == null) {
                return false;
            }
            decoder.kept.put(index, object);
            makers.put(index, callee);
            if (literals != null) {
                literals.keep(object);
                if (object != result || Types.isFuture(Types.raw(callee.resultType))) {
                    outcome.put("results", Json.list(Literals.UNWRITABLE)); // a test would hold the wrapper
                }
            }
            outcome.put("value", Json.list("null"));
            outcome.put("void", true);
            return true;
        }

        private void report(Object result, boolean isSelf) throws InvocationTargetException {
            if (!callee.hasValue()) {
                outcome.put("void", true);
            } else if (literals != null && !isSelf) {
                outcome.put("results", Json.list(literals.result(result, callee)));
            }
            if (api.callOf(callee) != null && !isSelf && unwrap(result) != null) {
                outcome.put("value", Json.list("opaque", "function")); // even if it is of a class that has a name
                return;
            }
            Object shown = isSelf && !isLast ? null : lazily(callee, result);
            outcome.put("value", Encoder.encodeResult(shown, options, isLast ? getters() : List.of()));
            if (literals != null && isLast && result != null) {
                addViews(result, isSelf);
            }
        }

        /** Has an object that is more than plain data shown through the getters by which it has been compared. */
        private void addViews(Object result, boolean isSelf) {
            if (!isSelf && literals.isBestShownWhole(result, callee)) {
                return;
            }
            List<Object> views = literals.views(result, callee.resultType, getters());
            if (!views.isEmpty()) {
                outcome.remove("results");
                source.put("views", views);
            }
        }

        /** What goes into a writer is an effect, and no change of an argument. */
        private List<Object> encodeArguments(Object[] args) {
            List<Object> encoded = new ArrayList<>();
            for (int i = 0; i < args.length; i++) {
                boolean isWriter = Json.asList(given.get(i)).get(0).equals("writer");
                encoded.add(Encoder.encodeArgument(isWriter ? null : args[i], options));
            }
            return encoded;
        }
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
