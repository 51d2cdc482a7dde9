package vouchdriver;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * Runs a side as a service, and passes it the host's requests.
 *
 * <p>The program has the JVM's main thread, and this one is a daemon. The process therefore ends just when and how the
 * program's own would, and the host reports that as it does for any program.
 */
final class Service extends Thread {
    private final Streams streams = new Streams();
    private final Startup startup = new Startup(Thread.currentThread());

    /** The inputs that are left of the host's last line, and its options. */
    private Iterator<Object> inputs = List.of().iterator();

    private Options options;

    private Service() throws IOException {
        super("vouch");
        setDaemon(true);
    }

    /** Waits for the first input, and runs the program. It throws what the program's main method throws. */
    static void runProgram() throws Throwable {
        VirtualTime.sleepForReal();
        Uses.expectListening();
        Service service = new Service();
        Host.send("api", new Api().describe());
        World world;
        try {
            world = service.beginInput();
            service.streams.reset(world.stdin);
        } catch (IOException | RuntimeException e) {
            Host.send("bug", e.toString());
            return;
        }
        service.start();
        try {
            // Only the classes of this loader can be archived in full, so the side is on the JVM's own class path.
            Method main = Program.findMain(ClassLoader.getSystemClassLoader(), Project.offeredClasses());
            if (main == null) {
                throw new NoSuchMethodException("there is no main method");
            }
            main.setAccessible(true);
            main.invoke(null, (Object) world.argv);
        } catch (ReflectiveOperationException | LinkageError e) {
            Host.send("failure", Failure.of(e).toJson());
            throw e instanceof InvocationTargetException ? e.getCause() : e;
        }
    }

    @Override
    public void run() {
        try {
            Listener listener = startup.awaitListener();
            endInput("listener", Json.object("port", listener.address.getPort()));
            while (true) {
                byte[] request = beginInput().request;
                byte[] response = RoundTrip.send(listener, request, options.output + 1);
                endInput("effects", Json.list(Driver.effect("response", response)));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            Host.send("bug", e.toString());
        } catch (Error e) {
            Driver.crash(e);
        }
    }

    /** Waits for an input and begins to measure it. If the host has no more, this ends the process. */
    private World beginInput() {
        while (!inputs.hasNext()) {
            Map<String, Object> request = Host.receive();
            if (request == null) {
                Runtime.getRuntime().halt(0);
            }
            options = new Options(request);
            inputs = Json.asList(request.get("inputs")).iterator();
        }
        Map<String, Object> input = Json.asObject(inputs.next());
        World world = new World(Json.asObject(input.get("world")));
        Uses.reset();
        VirtualTime.begin(world.now);
        Meter.start(options, input.get("mutant"));
        Host.setListening(true);
        return world;
    }

    /** Sends the input's observation, with one more key. */
    private void endInput(String key, Object value) throws IOException {
        Host.setListening(false);
        Map<String, Object> signal = Meter.finish();
        streams.dropOutput();
        Object outcomes = Json.list(Json.object("void", true));
        Host.send("observation", Json.object("outcomes", outcomes, "signal", signal, key, value));
    }
}
