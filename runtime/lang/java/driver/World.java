package vouchdriver;

import java.util.Base64;
import java.util.Map;
import java.util.Set;

/** What the code finds around it during one input. */
final class World {
    private static final Set<String> KEYS = Set.of("stdin", "argv", "env", "now", "request");

    final byte[] stdin;
    final String[] argv;
    final Map<String, Object> env;

    /** The bytes of an HTTP request to a service. */
    final byte[] request;

    /** The time in milliseconds since 1970. */
    final long now;

    World(Map<String, Object> world) {
        for (String key : world.keySet()) {
            if (!KEYS.contains(key)) {
                throw new IllegalArgumentException("the world has the unknown key " + key);
            }
        }
        stdin = Base64.getDecoder().decode((String) world.getOrDefault("stdin", ""));
        request = Base64.getDecoder().decode((String) world.getOrDefault("request", ""));
        argv = Json.asList(world.get("argv")).toArray(new String[0]);
        env = Json.asObject(world.get("env"));
        now = world.containsKey("now") ? (Long) world.get("now") : VirtualTime.DEFAULT_NOW;
    }
}
