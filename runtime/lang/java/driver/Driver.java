package vouchdriver;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Calls the methods of classes, or runs one as a program, as docs/driver-protocol.md specifies.
 *
 * <p>Usage: Driver functions|program|service CLASS_PATH CLASS_LIST
 *
 * <p>The code that every process runs has no lambdas and no streams, whose first use adds to the JVM's start.
 */
public final class Driver {
    /** The status of a process that has aborted. The host takes any above 128 for a crash. */
    private static final int CRASHED = 134;

    private final Streams streams = new Streams();
    private final Api api = new Api();
    private final SharedObjects shared = new SharedObjects(api);
    private final Program program;

    private Driver(Program program) throws IOException {
        this.program = program;
    }

    /** Serves the host until it has no more requests. What a service's main method throws is left to the JVM. */
    public static void main(String[] args) throws Throwable {
        Host.connect();
        setLocale(System.getenv("VOUCH_LOCALE"));
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                Meter.sendSignal();
            }
        });
        Environment.begin(Map.of());
        Project.read(args[2]);
        if (args[0].equals("service")) {
            Service.runProgram();
            return;
        }
        URL[] classPath = parseClassPath(args[1]);
        Driver driver = new Driver(new Program(classPath, Project.offeredClasses()));
        if (args[0].equals("program")) {
            Host.send("api", driver.api.describe());
        } else if (!driver.load(classPath)) {
            return;
        }
        // What the code under test throws is an outcome, so what is caught here is no result of its own.
        try {
            driver.serve();
        } catch (IOException | InterruptedException | RuntimeException | StackOverflowError e) {
            Host.send("bug", e.toString());
        } catch (Error e) {
            crash(e);
        }
    }

    /** Sets a locale such as tr_TR, which the JVM takes from LC_ALL only if the machine has it installed. */
    private static void setLocale(String name) {
        if (name == null) {
            return;
        }
        Locale locale = Locale.forLanguageTag(name.replace('_', '-'));
        Locale.setDefault(locale);
        System.setProperty("user.language", locale.getLanguage());
        System.setProperty("user.country", locale.getCountry());
    }

    /** Ends a process that has run out of memory or the like, in which printing may fail too. */
    static void crash(Error error) {
        try {
            error.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(CRASHED);
        }
    }

    private static URL[] parseClassPath(String classPath) throws IOException {
        String[] entries = classPath.split(":");
        URL[] urls = new URL[entries.length];
        for (int i = 0; i < entries.length; i++) {
            urls[i] = Path.of(entries[i]).toUri().toURL();
        }
        return urls;
    }

    /** Sends the API. If the classes do not load, it tells the host that and returns false. */
    private boolean load(URL[] classPath) throws IOException {
        ClassLoader loader = new URLClassLoader(classPath, Driver.class.getClassLoader());
        try {
            api.load(loader);
            if (Project.usesWorld()) {
                streams.reset(new byte[0]); // an initializer may keep System.out
                api.initializeClasses();
            }
            Map<String, Object> description = api.describe();
            Uses.addTo(description);
            Host.send("api", description);
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            StringWriter log = new StringWriter();
            e.printStackTrace(new PrintWriter(log));
            String cause = e.getCause() instanceof ClassNotFoundException ? "dependency" : "unknown";
            Host.send("loadError", Json.object("cause", cause, "log", log.toString()));
            return false;
        }
    }

    private void serve() throws IOException, InterruptedException {
        for (Map<String, Object> request = Host.receive(); request != null; request = Host.receive()) {
            Options options = new Options(request);
            for (Object input : Json.asList(request.get("inputs"))) {
                Map<String, Object> observation = observe(Json.asObject(input), options);
                Host.send("observation", observation);
                if (observation.containsKey("restart")) {
                    return;
                }
            }
        }
    }

    private Map<String, Object> observe(Map<String, Object> input, Options options)
            throws IOException, InterruptedException {
        World world = new World(Json.asObject(input.get("world")));
        List<Object> calls = Json.asList(input.get("calls"));
        Uses.reset();
        Environment.begin(world.env);
        if (shared.makeFor(calls)) {
            streams.printed(1); // so that the reset drops what their constructors have printed
        }
        streams.reset(world.stdin);
        VirtualTime.begin(world.now);
        Meter.start(options, input.get("mutant"));

        Map<String, Object> observation = Json.object();
        Pipes pipes = new Pipes();
        Host.setListening(true);
        if (calls.isEmpty()) {
            runProgram(world.argv, observation);
        } else {
            observation.put("outcomes", new Calls(api, options, shared, pipes).run(calls));
        }
        Host.setListening(false);
        observation.put("signal", Meter.finish());
        List<Object> effects = effects(pipes, options.output + 1);
        if (!effects.isEmpty()) {
            observation.put("effects", effects);
        }
        boolean mayStillRun = Meter.isOverBudget() && Thread.activeCount() > 1;
        if (mayStillRun || !streams.areOpen()) {
            observation.put("restart", true);
        }
        return observation;
    }

    private List<Object> effects(Pipes pipes, int limit) throws IOException {
        List<Object> effects = new ArrayList<>();
        byte[] printed = streams.printed(limit);
        if (printed.length > 0) {
            effects.add(effect("stdout", printed));
        }
        for (byte[] written : pipes.written(limit)) {
            effects.add(effect("written", written));
        }
        return effects;
    }

    static Object effect(String kind, byte[] data) {
        return Json.object("kind", kind, "data", Base64.getEncoder().encodeToString(data));
    }

    private void runProgram(String[] argv, Map<String, Object> observation) throws IOException, InterruptedException {
        ProgramThread thread = ProgramThread.next();
        Failure failure = thread.runToEnd(program, argv);
        if (Meter.isOverBudget()) {
            failure = Failure.overBudget(); // the code may have caught the error, or met it in another thread
        }
        if (failure == null) {
            observation.put("outcomes", Json.list(Json.object()));
            observation.put("status", thread.status());
            return;
        }
        observation.put("outcomes", Json.list(Json.object("error", failure.toJson())));
        observation.put("status", 1);
        if (!Program.otherThreads().isEmpty()) {
            observation.put("restart", true);
        }
    }
}
