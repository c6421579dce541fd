package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	fmt.Print("what a program prints as it starts does no harm; ")
	Main()
	fmt.Println()
	os.Exit(m.Run())
}

const echo = "def run(args): return args"

func open(t testing.TB, limits Limits) *Sandbox {
	t.Helper()
	s, err := New(limits)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// warm makes a call, and returns the id of the process that took it.
func warm(t *testing.T, s *Sandbox) int {
	t.Helper()
	if got, err := s.Run(t.Context(), echo, []byte(`[1]`)); string(got) != "[1]" {
		t.Fatalf("got %s, %v", got, err)
	}
	return s.slots[0].worker.cmd.Process.Pid
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestCaps(t *testing.T) {
	for name, c := range map[string]struct {
		body string
		want error
	}{
		"endless loop":         {"while True: pass", ErrTime},
		"loop in one built-in": {"return max(range(1 << 62))", ErrTime},
		"one huge string":      {`return len("x" * 900000000)`, ErrMemory},
		"one huge built-in":    {`return len(("x" * 100000).replace("x", "y" * 100000))`, ErrMemory},
		"huge list":            {"return len(list(range(1 << 30)))", ErrMemory},
		"steady growth":        {"l = []\n  while True: l.append('x' * 8000000)", ErrMemory},
		"deep recursion":       {"return run(args)", ErrDepth},
		"deep value":           {`return json.decode("[" * 5000000)`, ErrDepth},
		"flood of prints":      {"while True: print('x' * 1000)", ErrOutput},
		"huge result":          {`return "x" * 2000000`, ErrOutput},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, Limits{Processes: 1, Memory: minMemory, Time: time.Minute})
			pid := warm(t, s)
			if errors.Is(c.want, ErrTime) {
				s.slots[0].worker.limits.Time = 100 * time.Millisecond
			}
			if _, err := s.Run(t.Context(), "def run(args):\n  "+c.body, nil); !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if !errors.Is(c.want, ErrOutput) && alive(pid) {
				t.Error("the process is still there")
			}
			pid = warm(t, s)
			_ = s.Close()
			if alive(pid) {
				t.Error("a process outlived Close")
			}
		})
	}
}

func TestGarbageDoesNotCountAgainstMemory(t *testing.T) {
	code := "def run(args):\n  for i in range(100): s = 'x' * 4000000\n  return len(s)"
	if got, err := open(t, Limits{Memory: minMemory, Time: time.Minute}).Run(t.Context(), code, nil); string(got) != "4000000" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRun(t *testing.T) {
	s := open(t, Limits{Processes: 1})
	for _, c := range []struct{ code, args, want string }{
		{"def run(a): return [a['n'] + 1, a['n'] * a['n']]", `{"n":9007199254740993}`, `[9007199254740994,81129638414606699710187514626049]`},
		{echo, `"한글 \\ufffd"`, `"한글 \\ufffd"`},
		{echo, `"\u007f \\x7f"`, `"\u007f \\x7f"`},
		{"def run(a): return a[:1]", `"é"`, "cut inside a character"},
		{"load('os', 'getenv')\n" + echo, ``, "there is no load"},
		{"def run(a): return open('notes.txt')", ``, "undefined: open"},
		{"seen = []\ndef run(a): seen.append(1)", ``, "code:2:24: append: cannot append to frozen list"},
		{"def run(a): fail('x' * 100000)", ``, "xx…"},
		{"def run(a): return run", ``, "cannot encode function"},
		{"x = 1", ``, "must define run"},
		{"def run(:", ``, "code:1:"},
	} {
		got, err := s.Run(t.Context(), c.code, []byte(c.args))
		if string(got) != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %s, %v; want %s", c.code, got, err, c.want)
		}
	}
}

func TestTests(t *testing.T) {
	s := open(t, Limits{Processes: 1})
	for tests, want := range map[string]string{
		"def test_a():\n assert_eq(run(2), 5)\n assert_fails(lambda: run(0))": "[{2 5}] <nil>",
		"def test_a(): assert_eq(run(2), 4)":                                  "test_a: tests:1:24: got 5, want 4",
		"def test_a(): assert_fails(lambda: run(2))":                          "want a failure",
		"def test_a(): assert_fails(lambda: run(0))":                          "in which run succeeds",
		"def test_a(): assert_fails(run(2))":                                  "takes a function",
		"def test_a(): run(2)":                                                "must call run, and assert",
		"def test_a(): assert_eq(1, 1)":                                       "must call run, and assert",
		"x = run(2)":                                                          "there must be a function",
	} {
		if got := fmt.Sprint(s.Test(t.Context(), "def run(n): return 10 // n", tests)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", tests, got, want)
		}
	}
}

func TestTheProcessIsConfinedAndReused(t *testing.T) {
	t.Setenv("SECRET", "hunter2")
	s := open(t, Limits{Processes: 1})
	pid := warm(t, s)
	if env, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid)); err != nil || len(env) > 0 {
		t.Errorf("its environment is %q, %v", env, err)
	}
	limits, _ := os.ReadFile(fmt.Sprintf("/proc/%d/limits", pid))
	for _, want := range []string{`open files +0 +0`, `file size +0 +0`, `address space +\d+ +\d+`} {
		if !regexp.MustCompile(want).Match(limits) {
			t.Errorf("no %q in:\n%s", want, limits)
		}
	}
	if warm(t, s) != pid {
		t.Error("the second call started a process")
	}
	s.slots[0].worker.kill()
	<-s.slots[0].worker.process.Exited()
	if warm(t, s) == pid {
		t.Error("a dead process was not replaced")
	}
}

func TestCancelAndClose(t *testing.T) {
	const endless = "def run(args):\n  while True: pass"
	s := open(t, Limits{Processes: 1, Time: time.Hour})
	pid := warm(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := s.Run(ctx, endless, nil); !errors.Is(err, context.DeadlineExceeded) || alive(pid) {
		t.Errorf("got %v, and alive is %v", err, alive(pid))
	}
	time.AfterFunc(50*time.Millisecond, func() { _ = s.Close() })
	for range 2 {
		if _, err := s.Run(t.Context(), endless, nil); !errors.Is(err, ErrUnavailable) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAProcessEndsWithItsHost(t *testing.T) {
	if os.Getenv("SANDBOX_HOST") != "" {
		s := open(t, Limits{Processes: 1, Time: time.Minute})
		fmt.Println("child", warm(t, s))
		time.AfterFunc(50*time.Millisecond, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
		_, _ = s.Run(t.Context(), "def run(args): return max(range(1 << 62))", nil)
		return
	}
	host := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run", t.Name())
	host.Env = append(os.Environ(), "SANDBOX_HOST=1")
	output, _ := host.Output() // it is killed
	found := regexp.MustCompile(`child (\d+)`).FindSubmatch(output)
	if found == nil {
		t.Fatalf("the host said %q", output)
	}
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if stat, err := os.ReadFile("/proc/" + string(found[1]) + "/stat"); err != nil || strings.Contains(string(stat), ") Z") {
			return
		}
	}
	t.Errorf("process %s is still running", found[1])
}

func TestCallsAtOnce(t *testing.T) {
	s := open(t, Limits{Processes: 2})
	var calls sync.WaitGroup
	for i := range 50 {
		calls.Go(func() {
			if got, err := s.Run(t.Context(), echo, []byte(strconv.Itoa(i))); string(got) != strconv.Itoa(i) {
				t.Errorf("call %d got %s, %v", i, got, err)
			}
		})
	}
	calls.Wait()
}

func TestItFailsClosedWithoutMain(t *testing.T) {
	hasMain.Store(false)
	defer hasMain.Store(true)
	if _, err := New(Limits{}); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "sandbox.Main()") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkRun(b *testing.B) {
	s := open(b, Limits{Processes: 1})
	for b.Loop() {
		if _, err := s.Run(b.Context(), echo, []byte(`{"text":"a few words","n":3}`)); err != nil {
			b.Fatal(err)
		}
	}
}
