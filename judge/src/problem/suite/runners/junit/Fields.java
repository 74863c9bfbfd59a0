package judgerunner;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.MultipleFailuresError;

/** Writes the fields of events, each with a comma before it. */
final class Fields {
    static final int LONGEST_TEXT = 4_096;
    private static final int LONGEST_VALUE = 65_536;
    private static final int MAX_FRAMES = 60;
    private static final Pattern COMPARISON =
            Pattern.compile("(?s)(.*?)(?: ==>)? ?expected: ?[\\w.]*<(.*)> but was: ?[\\w.]*<(.*)>");
    private static final Pattern TIMEOUT = Pattern.compile("timed out after \\d|exceeded timeout of \\d");
    /** The JVM's words. A full stack may throw the same error, and then no memory has run out. */
    private static final Pattern NO_MEMORY =
            Pattern.compile("Java heap space|GC overhead|array (size|length)|Metaspace|native thread|buffer memory");

    /** The status comes first. */
    static String describe(Throwable thrown, String output) {
        Throwable error = thrown;
        for (int depth = 0; depth < 10 && causeOf(error) != null; depth++) {
            error = causeOf(error);
        }
        String message = error.getMessage() == null ? "" : error.getMessage();
        String rest = frames(error.getStackTrace()) + field("output", output);
        if (error instanceof OutOfMemoryError && NO_MEMORY.matcher(message).find()) {
            return field("status", "out of memory") + rest;
        }
        if (isTimeout(error, message)) {
            return field("status", "timed out") + field("message", message) + rest;
        }
        if (!(error instanceof AssertionError)) {
            String name = error.getClass().getSimpleName();
            return field("status", "crashed") + field("message", message.isEmpty() ? name : name + ": " + message) + rest;
        }
        Matcher parts = COMPARISON.matcher(message.substring(0, Math.min(message.length(), LONGEST_TEXT)));
        boolean isComparison = parts.matches();
        String[] values = comparedValues(error);
        if (values == null && isComparison) {
            values = new String[] {parts.group(2), parts.group(3)};
        }
        if (values == null) {
            return field("status", "failed") + field("message", message) + rest;
        }
        String own = field("message", isComparison ? parts.group(1) : "");
        return field("status", "failed") + own + field("expected", values[0]) + field("actual", values[1]) + rest;
    }

    /** Whether JUnit itself says so. A student's exception or value may hold the same words. */
    private static boolean isTimeout(Throwable error, String message) {
        boolean isFromTimer = Stream.of(error.getStackTrace())
                .map(StackTraceElement::getClassName)
                .takeWhile(name -> name.startsWith("org.junit."))
                .anyMatch(name -> name.contains("Timeout"));
        return error.getClass().getName().equals("org.junit.runners.model.TestTimedOutException")
                || (isFromTimer && TIMEOUT.matcher(message).find());
    }

    /** The error that {@code error} only wraps, if any. */
    private static Throwable causeOf(Throwable error) {
        if (error instanceof MultipleFailuresError && ((MultipleFailuresError) error).hasFailures()) {
            return ((MultipleFailuresError) error).getFailures().get(0);
        }
        boolean isWrapper = error instanceof ExceptionInInitializerError
                || error instanceof java.lang.reflect.InvocationTargetException
                || error.getClass().getName().startsWith("org.junit.platform.commons.");
        return isWrapper ? error.getCause() : null;
    }

    /** Whole, where the message would abbreviate them. */
    private static String[] comparedValues(Throwable error) {
        if (error instanceof AssertionFailedError) {
            AssertionFailedError failure = (AssertionFailedError) error;
            return !failure.isExpectedDefined() || !failure.isActualDefined() ? null : new String[] {
                failure.getExpected().getStringRepresentation(), failure.getActual().getStringRepresentation(),
            };
        }
        try {
            // JUnit 4 need not be installed, so its ComparisonFailure cannot be named here.
            return new String[] {
                String.valueOf(error.getClass().getMethod("getExpected").invoke(error)),
                String.valueOf(error.getClass().getMethod("getActual").invoke(error)),
            };
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    /** Those in the working folder, outermost first. */
    static String frames(StackTraceElement[] stack) {
        List<String> own = new ArrayList<>();
        for (StackTraceElement frame : stack) {
            String name = frame.getClassName();
            String source = name.substring(0, name.lastIndexOf('.') + 1).replace('.', '/') + frame.getFileName();
            if (own.size() < MAX_FRAMES && frame.getLineNumber() > 0 && new java.io.File(source).isFile()) {
                String rest = field("file", source) + field("function", frame.getMethodName());
                own.add(0, "{\"line\":" + frame.getLineNumber() + rest + "}");
            }
        }
        return ",\"frames\":[" + String.join(",", own) + "]";
    }

    static String field(String name, String value) {
        StringBuilder json = new StringBuilder(",\"").append(name).append("\":\"");
        for (int at = 0; at < Math.min(value.length(), LONGEST_VALUE); at++) {
            char next = value.charAt(at);
            if (next < ' ' || next == '"' || next == '\\') {
                json.append("\\u00").append(Character.forDigit(next >> 4, 16)).append(Character.forDigit(next & 15, 16));
            } else {
                json.append(next);
            }
        }
        return json.append('"').toString();
    }
}
