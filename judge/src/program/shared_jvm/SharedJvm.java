package judgerunner;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;

/**
 * Runs one program on several inputs, each with classes, streams and a thread of its own.
 *
 * <p>{@code mod.rs} describes what it reads and writes. The arguments are the program's folder and its main class.
 * Whenever anything is amiss it just ends, and the cases that are left get a JVM each.
 */
public final class SharedJvm extends ClassLoader implements Runnable {
    private static final int MAX_PRINTED = 1 << 20;
    private static final int MAX_CLASSES = 500;

    /** By their names with slashes. */
    private static final Map<String, byte[]> CLASSES = new HashMap<>();
    private static String mainClass;
    private static volatile SharedJvm current;

    private final String[] arguments;
    private final Semaphore ended = new Semaphore(0);
    private final ThreadGroup threads = new ThreadGroup("main") {
        @Override
        public void uncaughtException(Thread thread, Throwable error) {
            giveUp();
        }
    };
    private volatile boolean hasExited;
    private volatile int exitCode;

    private SharedJvm(String[] arguments) {
        this.arguments = arguments;
    }

    public static void main(String[] words) {
        try {
            mainClass = words[1];
            readClasses(new File(words[0]), "");
            for (Map.Entry<String, byte[]> own : CLASSES.entrySet()) {
                // In a JVM of its own, the library's class of such a name would be the one that is used.
                boolean isAdmitted = !own.getKey().matches("(javax?|jdk|sun|com/sun|org/(w3c|xml|ietf)|judgerunner)/.*");
                own.setValue(isAdmitted ? ClassFile.admitted(own.getValue(), CLASSES.keySet()) : null);
            }
            if (!CLASSES.containsValue(null)) {
                runAll();
            }
        } catch (Throwable error) {
            error.printStackTrace();
        }
        giveUp();
    }

    private static void readClasses(File folder, String prefix) throws IOException {
        for (File file : folder.listFiles()) {
            String name = prefix.concat(file.getName());
            if (file.isDirectory()) {
                readClasses(file, name.concat("/"));
            } else if (name.endsWith(".class")) {
                CLASSES.put(name.substring(0, name.length() - ".class".length()), contentOf(file));
            }
            if (CLASSES.size() > MAX_CLASSES) {
                giveUp();
            }
        }
    }

    private static void runAll() throws IOException, InterruptedException {
        DataInputStream in = new DataInputStream(System.in);
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
        long start = cpuMillis();
        while (in.available() > 0) {
            String[] arguments = new String[in.readInt()];
            for (int index = 0; index < arguments.length; index++) {
                arguments[index] = new String(part(in), StandardCharsets.UTF_8);
            }
            System.setIn(new BufferedInputStream(new ByteArrayInputStream(part(in))));
            Printed[] printed = {new Printed("stdout.encoding"), new Printed("stderr.encoding")};
            System.setOut(printed[0].stream);
            System.setErr(printed[1].stream);

            long cpu = cpuMillis(), wall = System.nanoTime();
            current = new SharedJvm(arguments);
            current.runToEnd();
            out.writeInt(current.exitCode & 0xff);
            out.writeInt((int) (start + cpuMillis() - cpu));
            out.writeInt((int) (start + (System.nanoTime() - wall) / 1_000_000));
            for (Printed stream : printed) {
                out.writeInt(stream.sizeAtExit());
                stream.writeTo(out);
            }
            out.flush();
        }
    }

    private void runToEnd() throws InterruptedException {
        new Thread(threads, this, "main").start();
        ended.acquire();
        // As a JVM does, it waits for the threads that the program has started.
        for (Thread[] one = new Thread[1]; !hasExited && threads.enumerate(one) > 0; ) {
            one[0].join(10);
        }
    }

    @Override
    public void run() {
        try {
            Method main = loadClass(mainClass).getMethod("main", String[].class);
            main.setAccessible(true);
            if (main.getReturnType() != void.class) {
                giveUp();
            }
            main.invoke(null, (Object) arguments);
        } catch (Throwable error) {
            giveUp();
        }
        ended.release();
    }

    /** Stands in for {@code System.exit}. It never returns, so no {@code catch} or {@code finally} sees it. */
    public static void exit(int code) {
        SharedJvm run = current;
        if (run.threads.activeCount() > 1) {
            giveUp();
        }
        run.exitCode = code;
        run.hasExited = true;
        run.ended.release();
        new Semaphore(0).acquireUninterruptibly();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = CLASSES.get(name.replace('.', '/'));
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    private static void giveUp() {
        Runtime.getRuntime().halt(0);
    }

    private static byte[] part(DataInputStream in) throws IOException {
        return in.readNBytes(in.readInt());
    }

    private static byte[] contentOf(File file) throws IOException {
        try (InputStream in = new FileInputStream(file)) {
            return in.readAllBytes();
        }
    }

    /** Of the whole process. The kernel counts in hundredths of a second. */
    private static long cpuMillis() throws IOException {
        String line = new String(contentOf(new File("/proc/self/stat")), StandardCharsets.ISO_8859_1);
        String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ");
        return (Long.parseLong(fields[11]) + Long.parseLong(fields[12])) * 10;
    }

    /** What a program prints to one of its streams. */
    private static final class Printed extends ByteArrayOutputStream {
        final PrintStream stream;

        Printed(String encoding) {
            Charset charset = Charset.forName(System.getProperty(encoding, Charset.defaultCharset().name()));
            stream = new PrintStream(new BufferedOutputStream(this), true, charset);
        }

        @Override
        public synchronized void write(byte[] bytes, int start, int length) {
            if (count + length > MAX_PRINTED) {
                giveUp();
            }
            super.write(bytes, start, length);
        }

        /** A JVM that ends loses what is still in the buffer, whose size differs between versions. */
        int sizeAtExit() {
            int written = size();
            stream.flush();
            if (size() != written) {
                giveUp();
            }
            return written;
        }
    }
}
