package judgerunner;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Admits a class only if all that it uses of Java's library is known to keep no state and to reach nothing outside.
 *
 * <p>So it has no files, descriptors, reflection, shutdown hooks or thread pools, and cannot reach the runner.
 */
final class ClassFile {
    /** Matches {@code OWNER.MEMBER}. */
    private static final Pattern ALLOWED = Pattern.compile(String.join("|",
            "java/lang/(Object|String(Builder|Buffer)?|CharSequence|Character|Integer|Long|Short|Byte|Double|Float)\\..*",
            "java/lang/(Boolean|Number|(Strict)?Math|Comparable|Iterable|Runnable|Enum|Record|AutoCloseable|Thread)\\..*",
            "java/(lang|io)/(Throwable|\\w*Exception|\\w*Error)\\..*",
            "java/lang/Class\\.(get(Simple)?Name|desiredAssertionStatus)",
            "java/lang/System\\.(in|out|err|set(In|Out|Err)|nanoTime|currentTimeMillis|arraycopy|lineSeparator)",
            "java/lang/System\\.(getProperty|identityHashCode|exit|gc)",
            "java/lang/(invoke/(LambdaMetafactory|StringConcatFactory)|runtime/(ObjectMethods|SwitchBootstraps))\\..*",
            "java/util/(?!Timer|ServiceLoader|\\w*ResourceBundle)((function|stream|regex)/)?[\\w$]+\\..*",
            "java/util/concurrent/(ThreadLocalRandom|TimeUnit|atomic/Atomic(Integer|Long|Boolean|Reference))\\..*",
            "java/(math|text|time(/format|/temporal)?)/[\\w$]+\\..*",
            "java/io/(Buffered|Data|ByteArray|String|Print)?(InputStream|OutputStream|Stream|Reader|Writer)\\..*",
            "java/io/(InputStreamReader|OutputStreamWriter|StreamTokenizer|Closeable)\\..*",
            "java/nio/charset/(StandardCharsets|Charset)\\..*",
            "\\[.*\\.clone"));
    /** Whatever their owner, since a program's own class may inherit them. */
    private static final Pattern LASTING = Pattern.compile(String.join("|",
            "setDefault.*|setUncaughtExceptionHandler|setDaemon|getAllStackTraces|enumerate|activeCount",
            "parallel.*|.*[vV]irtual.*|ofPlatform|intern"));
    /** With a string first, their constructors open a file. */
    private static final Set<String> WRITERS = Set.of("java/io/PrintStream", "java/io/PrintWriter", "java/util/Formatter");
    private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, FIELD = 9, INTERFACE_METHOD = 11;
    /** The size of each other kind of constant, by its tag. */
    private static final int[] SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    private final byte[] bytes;
    /** For each constant, where it starts after its tag. */
    private final int[] starts;
    private final String[] texts;
    private final int endOfConstants;

    private ClassFile(byte[] bytes) throws IOException {
        this.bytes = bytes;
        starts = new int[numberAt(8)];
        texts = new String[starts.length];
        int at = 10;
        for (int index = 1; index < starts.length; index++) {
            int tag = bytes[at++];
            starts[index] = at;
            if (tag == UTF8) {
                texts[index] = new DataInputStream(new ByteArrayInputStream(bytes, at, bytes.length - at)).readUTF();
            }
            at += tag == UTF8 ? 2 + numberAt(at) : SIZES[tag];
            index += tag == LONG || tag == DOUBLE ? 1 : 0;
        }
        endOfConstants = at;
    }

    /** The class, with its calls of {@code System.exit} going to the runner; or null if it is not admitted. */
    static byte[] admitted(byte[] bytes, Set<String> own) throws IOException {
        return new ClassFile(bytes).admitted(own);
    }

    private byte[] admitted(Set<String> own) throws IOException {
        // The runner's name and class are added as the last two constants.
        int runner = starts.length + 1;
        if (runner >= 0xffff || Arrays.asList(texts).contains("finalize")) {
            return null;
        }
        for (int at : starts) {
            if (at == 0 || bytes[at - 1] < FIELD || bytes[at - 1] > INTERFACE_METHOD) {
                continue;
            }
            int nameAndType = starts[numberAt(at + 2)];
            String owner = texts[numberAt(starts[numberAt(at)])];
            String name = texts[numberAt(nameAndType)];
            String member = String.join(".", owner, name);
            boolean opensFile = WRITERS.contains(owner) && name.equals("<init>")
                    && texts[numberAt(nameAndType + 2)].startsWith("(Ljava/lang/String;");
            if (opensFile || LASTING.matcher(name).matches()
                    || !(own.contains(owner) || ALLOWED.matcher(member).matches())) {
                return null;
            } else if (member.equals("java/lang/System.exit")) {
                putNumber(at, runner);
            }
        }
        putNumber(8, runner + 1);
        ByteArrayOutputStream changed = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(changed);
        out.write(bytes, 0, endOfConstants);
        out.write(UTF8);
        out.writeUTF(SharedJvm.class.getName().replace('.', '/'));
        out.write(CLASS);
        out.writeShort(runner - 1);
        out.write(bytes, endOfConstants, bytes.length - endOfConstants);
        return changed.toByteArray();
    }

    private int numberAt(int at) {
        return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
    }

    private void putNumber(int at, int number) {
        bytes[at] = (byte) (number >> 8);
        bytes[at + 1] = (byte) number;
    }
}
