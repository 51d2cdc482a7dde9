package vouchdriver;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Converts the values that are wholly given by their text: UUIDs, paths, URLs and regular expressions. */
final class Texts {
    private static final String FLAG_LETTERS = "ims";
    private static final int[] FLAGS = {Pattern.CASE_INSENSITIVE, Pattern.MULTILINE, Pattern.DOTALL};
    private static final Pattern LEADING_FLAGS = Pattern.compile("\\(\\?([ims]+)\\)");

    private Texts() {}

    /** Returns the value that a text spells, or null if its class would make another text of it, as of "a//b". */
    static Object parse(String kind, String text, Class<?> raw) {
        switch (kind) {
            case "uuid":
                UUID uuid = UUID.fromString(text);
                return uuid.toString().equalsIgnoreCase(text) ? uuid : null;
            case "path":
                return ifSpelled(raw == File.class ? new File(text) : Path.of(text), text);
            case "url":
                return ifSpelled(raw == URL.class ? toUrl(text) : URI.create(text), text);
            default:
                return Pattern.compile(text);
        }
    }

    private static Object ifSpelled(Object value, String text) {
        return value.toString().equals(text) ? value : null;
    }

    private static URL toUrl(String text) {
        try {
            return URI.create(text).toURL();
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** Returns the text of a Pattern, which begins with its flags. */
    static String ofPattern(Object value) {
        Pattern pattern = (Pattern) value;
        boolean isLiteral = (pattern.flags() & Pattern.LITERAL) != 0;
        String text = isLiteral ? Pattern.quote(pattern.pattern()) : pattern.pattern();
        int given = pattern.flags() & ~inlineFlags(text);
        Matcher leading = LEADING_FLAGS.matcher(text);
        String inline = leading.lookingAt() ? leading.group(1) : "";
        String body = inline.isEmpty() ? text : text.substring(leading.end());
        StringBuilder letters = new StringBuilder();
        for (int i = 0; i < FLAGS.length; i++) {
            if ((given & FLAGS[i]) != 0 || inline.indexOf(FLAG_LETTERS.charAt(i)) >= 0) {
                letters.append(FLAG_LETTERS.charAt(i));
            }
        }
        return letters.length() == 0 ? body : "(?" + letters + ")" + body;
    }

    /** Returns the flags that a text switches on anywhere, which Pattern.flags mixes up with those it was given. */
    private static int inlineFlags(String text) {
        try {
            return Pattern.compile(text).flags();
        } catch (PatternSyntaxException e) {
            return 0; // it has comments
        }
    }
}
