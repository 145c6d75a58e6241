package jupyter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/clrepl/clrepl/eval"
	"github.com/clrepl/clrepl/internal/front/session"
)

// shell answers a request in its turn.
func (k *kernel) shell(ctx context.Context, r *request) {
	code := []rune(r.content.Code) // the cursor counts characters
	cursor := min(max(r.content.Cursor, 0), len(code))
	before := string(code[:cursor])
	switch r.kind {
	case "execute_request":
		var behind []*request
		k.answer(r, func() object {
			reply, failed := k.execute(ctx, r)
			if failed && r.content.StopOnError && !r.content.Silent {
				behind = k.takeWaiting()
			}
			return reply
		})
		k.abort(ctx, behind)
	case "complete_request":
		k.answer(r, func() object {
			typed, choices := k.sitting.Complete(before)
			return object{
				"matches": encoded(append([]string{}, choices...)), "metadata": encoded(object{}),
				"cursor_start": encoded(cursor - utf8.RuneCountInString(typed)), "cursor_end": encoded(cursor),
			}
		})
	case "inspect_request":
		k.answer(r, func() object {
			page, data := k.sitting.Inspect(before, string(code[cursor:])), object{}
			if page != "" {
				data["text/plain"] = encoded(page)
			}
			return object{"found": encoded(page != ""), "data": encoded(data), "metadata": encoded(object{})}
		})
	case "is_complete_request":
		k.answer(r, func() object {
			if session.NeedsMore(r.content.Code, "") {
				return object{"status": encoded("incomplete"), "indent": encoded("")}
			}
			return object{"status": encoded("complete")}
		})
	case "comm_info_request":
		k.answer(r, func() object { return object{"comms": encoded(object{})} })
	case "history_request":
		k.answer(r, func() object { return object{"history": encoded([]string{})} })
	default:
		k.control(r)
	}
}

func (k *kernel) execute(ctx context.Context, r *request) (reply object, failed bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.interrupt.Store(&cancel)
	if r.content.StoreHistory && !r.content.Silent {
		k.cells++
	}
	reply = object{"execution_count": encoded(k.cells)}
	if !r.content.Silent {
		k.publish("execute_input", r, object{"code": encoded(r.content.Code), "execution_count": encoded(k.cells)})
		k.direct(r, k.cells)
	}
	k.sitting.Name = fmt.Sprintf("In[%d]", k.cells)
	err := k.sitting.Execute(ctx, session.WithoutPrompts(r.content.Code))
	k.direct(nil, 0)
	if exit := (*eval.ExitError)(nil); err == nil || (errors.As(err, &exit) && exit.Code == 0) { // exit ends only the cell
		reply["payload"], reply["user_expressions"] = encoded([]string{}), encoded(object{})
		return reply, false
	}
	name := "Error"
	if errors.Is(err, context.Canceled) {
		name = "Interrupted"
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	fault := object{"ename": encoded(name), "evalue": encoded(message), "traceback": encoded(strings.Split(k.sitting.ErrorText(err), "\n"))}
	if !r.content.Silent {
		k.publish("error", r, fault)
	}
	maps.Copy(reply, fault)
	reply["status"] = encoded("error")
	return reply, true
}

// abort skips the cells that were sent behind one that failed, as by "Run all". A notebook would show any count in the reply.
func (k *kernel) abort(ctx context.Context, behind []*request) {
	for _, r := range behind {
		if r.kind == "execute_request" {
			k.answer(r, func() object { return object{"status": encoded("aborted")} })
		} else {
			k.shell(ctx, r)
		}
	}
}

// takeWaiting gives the requests that have come, or are on their way. It is called before the failure is answered, since
// one that is sent after that is meant to run.
func (k *kernel) takeWaiting() (behind []*request) {
	const onTheirWay = 50 * time.Millisecond
	for {
		select {
		case r := <-k.waiting:
			behind = append(behind, r)
		case <-time.After(onTheirWay):
			return behind
		}
	}
}
