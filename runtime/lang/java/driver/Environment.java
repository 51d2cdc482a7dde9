package vouchdriver;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/** The environment variables of an input. A JVM cannot change its own, so instrumented code asks this class. */
public final class Environment {
    private static final String HOME = "HOME";
    private static final String HOME_PROPERTY = "user.home";

    /** The home folder of an input that names none. The JVM takes its own from the user's account. */
    private static final String USUAL_HOME = System.getenv().getOrDefault(HOME, System.getProperty(HOME_PROPERTY));

    /** The variables that the input adds to those of the process. */
    private static volatile Map<String, Object> ofInput = Map.of();

    private static String home;

    private Environment() {}

    /** Sets the variables of an input. */
    static void begin(Map<String, Object> variables) {
        ofInput = variables;
        String wanted = (String) variables.getOrDefault(HOME, USUAL_HOME);
        if (!wanted.equals(home)) {
            home = wanted;
            System.setProperty(HOME_PROPERTY, home);
        }
    }

    /** Stands in for the method of System. */
    public static String getenv(String name) {
        Uses.add("env", Objects.requireNonNull(name));
        String value = (String) ofInput.get(name);
        return value == null ? System.getenv(name) : value;
    }

    /** Stands in for the method of System. */
    public static Map<String, String> getenv() {
        return new Variables();
    }

    /** Returns the name of a system property that is about to be read. That of the home folder stands for HOME. */
    public static String property(String name) {
        if (HOME_PROPERTY.equals(name)) {
            Uses.add("env", HOME);
        }
        return name;
    }

    /** All variables. Code that only looks some up in it has used no others. */
    private static final class Variables extends AbstractMap<String, String> {
        @Override
        public String get(Object name) {
            return getenv((String) name);
        }

        @Override
        public boolean containsKey(Object name) {
            return get(name) != null;
        }

        @Override
        public Set<Map.Entry<String, String>> entrySet() {
            Uses.add("env", "");
            Map<String, String> all = new TreeMap<>(System.getenv());
            for (Map.Entry<String, Object> variable : ofInput.entrySet()) {
                all.put(variable.getKey(), (String) variable.getValue());
            }
            return Collections.unmodifiableMap(all).entrySet();
        }
    }
}
