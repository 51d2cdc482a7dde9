package vouchdriver;

import java.util.Base64;
import java.util.Map;

/** What the code finds around it during one input. */
final class World {
    final byte[] stdin;
    final String[] argv;

    World(Map<String, Object> world) {
        for (String key : world.keySet()) {
            if (!key.equals("stdin") && !key.equals("argv")) {
                throw new IllegalArgumentException("the world has the unknown key " + key);
            }
        }
        stdin = Base64.getDecoder().decode((String) world.getOrDefault("stdin", ""));
        argv = Json.asList(world.get("argv")).toArray(new String[0]);
    }
}
