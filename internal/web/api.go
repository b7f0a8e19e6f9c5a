package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"assay/internal/check"
	"assay/internal/evidence"
	"assay/internal/finding"
	"assay/internal/web/upload"
)

func (s *server) check(w http.ResponseWriter, r *http.Request) {
	format := cmp.Or(r.URL.Query().Get("format"), "json")
	mediaType, err := upload.MediaType(format)
	var answer []byte
	if err == nil {
		answer, err = s.answer(w, r, format)
	}
	if err != nil {
		sendError(w, err)
		return
	}
	send(w, http.StatusOK, mediaType, answer)
}

func (s *server) answer(w http.ResponseWriter, r *http.Request, format string) ([]byte, error) {
	size := r.ContentLength
	if size > s.MaxUpload {
		return nil, upload.TooLarge(s.MaxUpload)
	} else if size < 0 {
		size = s.MaxUpload
	}
	ctx, cancel := s.withTimeout(r.Context())
	defer cancel()
	if s.held.Acquire(ctx, size) != nil {
		return nil, context.Cause(ctx)
	}
	defer s.held.Release(size)
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, s.MaxUpload)); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, upload.TooLarge(s.MaxUpload)
		}
		return nil, statusError{http.StatusRequestTimeout, errors.New("the body was cut short, or came too slowly")}
	}
	contentType := r.Header.Get("Content-Type")
	return within(ctx, s.workers, func() ([]byte, error) {
		return s.Checker.Answer(ctx, contentType, body.Bytes(), s.MaxUpload, format)
	})
}

func (s *server) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	late := statusError{http.StatusServiceUnavailable, fmt.Errorf("no result within %s: the server is busy, or the upload takes too long to check", s.Timeout)}
	return context.WithTimeoutCause(ctx, s.Timeout, late)
}

// within runs work once a slot is free, and stops waiting when ctx ends. Work
// that was given up on keeps its slot until it returns, so it cannot pile up.
func within[T any](ctx context.Context, slots chan struct{}, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var none T
	select {
	case slots <- struct{}{}:
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- result{err: statusError{http.StatusInternalServerError, fmt.Errorf("the check failed, which is a fault in Assay: %v", fault)}}
			}
			<-slots
		}()
		value, err := work()
		done <- result{value, err}
	}()
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

func listRules(w http.ResponseWriter, _ *http.Request) {
	sendJSON(w, http.StatusOK, struct {
		Schema int            `json:"schema"`
		Rules  []finding.Rule `json:"rules"`
	}{evidence.Schema, check.Rules()})
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) {
	sendJSON(w, http.StatusOK, struct {
		Version string `json:"version"`
	}{s.Checker.Version})
}
