// Command hub compares the hub with denden-server. Each runs in a process of its own with handlers that answer at
// once, and one Go client calls both and checks every answer.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/runtime/hub/client"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/shirou/gopsutil/v4/process"
)

const peer = "denden-server"

func main() {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serve(measure.Must(strconv.ParseInt(os.Args[2], 10, 64)))
		return
	}
	measure.Main(func(r *measure.Report) {
		debug.SetGCPercent(1000) // this process shares the cores with the server that it measures
		ours, theirs := startHub(0), startPeer(0)
		defer ours.stop()
		defer theirs.stop()
		for _, load := range []struct {
			name    string
			request func(text string) *denden.DenDenRequest
			callers int
		}{
			{"questions, 64 callers", question, 64},
			{"delegations, 64 callers", delegation, 64},
			{"questions, 1 caller", question, 1},
		} {
			var rates, costs [2][]measure.Quantity
			for range 5 {
				for i, s := range []*server{ours, theirs} {
					rate, cost := s.load(load.request, load.callers)
					rates[i], costs[i] = append(rates[i], rate), append(costs[i], cost)
				}
			}
			r.Compare(load.name, measure.Median(rates[0]), peer, measure.Median(rates[1]), 5)
			r.Compare(load.name+": the server's CPU time for each", measure.Median(costs[0]), peer, measure.Median(costs[1]), 0)
		}

		answered, took := startHub(1000).askAtOnce(1000)
		r.AtLeast("answered, of 1,000 questions waiting at once", answered, measure.Score(1000))
		_, theyTook := startPeer(1000).askAtOnce(1000)
		r.Compare("1,000 questions waiting at once", took, peer, theyTook, 0)
		answered, took = startHub(10_000).askAtOnce(10_000)
		r.AtLeast("answered, of 10,000 questions waiting at once", answered, measure.Score(10_000))
		r.Note("10,000 questions waiting at once", took)
	})
}

func question(text string) *denden.DenDenRequest {
	return &denden.DenDenRequest{Payload: &denden.DenDenRequest_AskUser{AskUser: &denden.AskUserPayload{Question: text, Choices: []string{"yes", "no"}}}}
}

func delegation(text string) *denden.DenDenRequest {
	return &denden.DenDenRequest{Payload: &denden.DenDenRequest_Delegate{Delegate: &denden.DelegatePayload{DelegateTo: "worker", Task: &denden.Task{Text: text}}}}
}

type server struct {
	*client.Client
	cmd   *exec.Cmd
	stdin io.Closer
}

func startHub(held int) *server {
	return start(exec.Command(measure.Must(os.Executable()), "serve", strconv.Itoa(held)))
}

func startPeer(held int) *server {
	return start(exec.Command(measure.Python("hub"), measure.Root("bench", "hub", "denden_peer.py"), strconv.Itoa(held)))
}

func start(cmd *exec.Cmd) *server {
	stdin, stdout := measure.Must(cmd.StdinPipe()), measure.Must(cmd.StdoutPipe())
	cmd.Stderr = os.Stderr
	measure.Check(cmd.Start())
	var config client.Config
	measure.Must(fmt.Fscan(stdout, &config.Address, &config.AgentID))
	s := &server{measure.Must(client.New(config)), cmd, stdin}
	measure.Must(s.Status(context.Background()))
	return s
}

func (s *server) stop() {
	s.Close()
	s.stdin.Close()
	measure.Check(s.cmd.Wait())
}

// answers reports whether a request got its own text back.
func (s *server) answers(ctx context.Context, request func(string) *denden.DenDenRequest, n int64) bool {
	text := "Is number " + strconv.FormatInt(n, 10) + " ready to be published?"
	response, _ := s.Send(ctx, request(text))
	return response.GetAskUserResult().GetText() == text || response.GetDelegateResult().GetText() == text
}

// load has each caller send one request after another, for a second.
func (s *server) load(request func(string) *denden.DenDenRequest, callers int) (rate, cost measure.Quantity) {
	var sent, wrong atomic.Int64
	var all sync.WaitGroup
	cpu, began := s.cpuSeconds(), time.Now()
	for range callers {
		all.Go(func() {
			for time.Since(began) < time.Second {
				if !s.answers(context.Background(), request, sent.Add(1)) {
					wrong.Add(1)
				}
			}
		})
	}
	all.Wait()
	if wrong.Load() > 0 {
		measure.Check(fmt.Errorf("%s gave %d wrong answers", s.cmd, wrong.Load()))
	}
	return measure.PerSecond(float64(sent.Load()) / time.Since(began).Seconds()), measure.Seconds(s.cpuSeconds() - cpu).Per(int(sent.Load()))
}

func (s *server) cpuSeconds() float64 {
	times := measure.Must(measure.Must(process.NewProcess(int32(s.cmd.Process.Pid))).Times())
	return times.User + times.System
}

// askAtOnce asks n questions, and then stops the server.
func (s *server) askAtOnce(n int64) (answered, took measure.Quantity) {
	defer s.stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var right atomic.Int64
	var all sync.WaitGroup
	began := time.Now()
	for i := range n {
		all.Go(func() {
			if s.answers(ctx, question, i) {
				right.Add(1)
			}
		})
	}
	all.Wait()
	return measure.Score(float64(right.Load())), measure.Duration(time.Since(began))
}
