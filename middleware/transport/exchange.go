package transport

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/contextchef/contextchef/chef"
	"github.com/contextchef/contextchef/chef/store"
	"github.com/contextchef/contextchef/chef/target"
)

// maxConflicts bounds the compiles of one request that others on its session overtake.
const maxConflicts = 100

// exchange is one recognised request, from its arrival to its reply.
type exchange struct {
	t       *Transport
	api     api
	next    func(*http.Request) (*http.Response, error)
	info    Request
	caller  caller
	body    []byte // valid until run returns
	request target.Request
}

// compiled is a request that is ready to send.
type compiled struct {
	cfg     chef.Config
	chef    *chef.Chef
	payload chef.Payload
	shrunk  bool // the provider has found it too long once
}

func (x *exchange) context() context.Context { return x.info.HTTP.Context() }

func (x *exchange) run() (*http.Response, error) {
	c := x.t.failed.take(x)
	if c == nil {
		cfg, err := x.configure()
		if err == nil {
			c, err = x.compile(cfg)
		}
		if err != nil {
			return x.refuse(x.info.HTTP, err)
		}
	}
	resp, err := x.send(c)
	if err == nil && !c.shrunk {
		if smaller := x.shrink(c, resp); smaller != nil {
			_ = resp.Body.Close() // the refusal is dealt with
			x.t.release(c)
			c = smaller
			resp, err = x.send(c)
		}
	}
	switch {
	case err != nil || retryable(resp):
		x.t.failed.keep(x, c)
	case succeeded(resp):
		x.watch(c, resp)
	default:
		x.t.release(c)
	}
	return resp, err
}

func succeeded(resp *http.Response) bool { return resp.StatusCode/100 == 2 }

func (x *exchange) send(c *compiled) (*http.Response, error) {
	req := withBody(x.context(), x.info.HTTP, c.payload.Body(), c.payload.Header())
	if key := req.Header.Get(idempotencyKey); c.shrunk && key != "" {
		req.Header.Set(idempotencyKey, key+"-shrunk") // the key is used up by another body
	}
	return x.roundTrip(req)
}

// roundTrip allows, as [http.Client] does, for a stub that answers without a body.
func (x *exchange) roundTrip(req *http.Request) (*http.Response, error) {
	resp, err := x.next(req)
	if resp != nil && resp.Body == nil {
		resp.Body = http.NoBody
	}
	return resp, err
}

func (x *exchange) configure() (cfg chef.Config, err error) {
	if configure := x.t.cfg.Configure; configure != nil {
		if cfg, err = configure(x.info); err != nil {
			return cfg, err
		}
	}
	cfg.Session = cmp.Or(cfg.Session, x.info.Session)
	cfg.Logger = cmp.Or(cfg.Logger, x.t.cfg.Logger)
	cfg.Cache = cmp.Or(cfg.Cache, target.CacheOn)
	if cfg.Store == nil {
		cfg.Store = x.t.store.open()
	}
	if cfg.Session == "" {
		cfg.ReuseSummaries, cfg.Store = true, privateMemory{cfg.Store, store.NewMemory()}
	}
	return cfg, nil
}

func (x *exchange) compile(cfg chef.Config) (*compiled, error) {
	cook, err := chef.New(cfg)
	if err != nil {
		return nil, err
	}
	c := &compiled{cfg: cfg, chef: cook}
	if c.payload, err = x.cook(cook, cfg); err != nil {
		x.t.release(c)
		return nil, err
	}
	return c, nil
}

func (x *exchange) cook(c *chef.Chef, cfg chef.Config) (p chef.Payload, err error) {
	c.Load(x.request)
	ctx := x.offerSummaries(c, cfg)
	if prepare := x.t.cfg.Prepare; prepare != nil {
		info := x.info
		info.HTTP = info.HTTP.WithContext(ctx)
		if err := prepare(info, c); err != nil {
			return p, err
		}
	}
	madeRoom := false
	for range maxConflicts {
		p, err = c.Compile(ctx, x.adapter(nil))
		// A compile that its injections made too large leaves room for them in the next.
		if _, large := errors.AsType[*chef.TooLargeError](err); large && !madeRoom {
			madeRoom = true
		} else if _, overtaken := errors.AsType[*chef.ConflictError](err); !overtaken {
			break
		}
	}
	return p, err
}
