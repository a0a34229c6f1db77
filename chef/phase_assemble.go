package chef

import (
	"context"
	"slices"

	"github.com/contextchef/contextchef/chef/internal/steps"
	"github.com/contextchef/contextchef/chef/memory"
	"github.com/contextchef/contextchef/chef/message"
	"github.com/contextchef/contextchef/chef/skill"
	"github.com/contextchef/contextchef/internal/block"
)

// Addition is one block that the chef adds to a request.
type Addition struct {
	_       struct{}
	Section Section
	// ID tells apart the blocks of one section, such as announcements.
	ID string
	// Text is the whole block, sent as it is.
	Text string
	// System makes the block a system message, not the user's text.
	System bool
}

func (a Addition) part(volatile bool) message.Part {
	return message.TextPart(a.Text).WithLabel(message.Label{Section: string(a.Section), Volatile: volatile})
}

// blocks lists everything that is added, in the order of the tail, and the prefill.
func (r *run) blocks(in AssembleInput) (list []Addition, prefill string) {
	system := r.cfg.StatePlacement == PlaceSystem
	list = append(make([]Addition, 0, 6+len(r.in.announcements)),
		Addition{Section: SectionSkill, Text: in.Skill},
		Addition{Section: SectionMemory, Text: in.Memory},
		Addition{Section: SectionState, Text: in.DynamicStateXML, System: system},
		Addition{Section: SectionInjection, Text: injectionBlock(in.Injections), System: system},
	)
	for _, a := range r.in.announcements {
		list = append(list, a.addition())
	}
	if r.notice != "" {
		list = append(list, Addition{Section: SectionHandoff, Text: block.Wrap(block.Handoff, r.notice)})
	}
	n := len(in.History)
	guardrail, prefill := r.in.guardrail.render(r.profile.Prefill && n > 0 && in.History[n-1].Role() != message.RoleAssistant)
	return slices.DeleteFunc(append(list, guardrail), func(a Addition) bool { return isBlank(a.Text) }), prefill
}

// onTop reports whether a section follows the system prompt.
func (r *run) onTop(s Section) bool {
	return !r.appendOnly && (s == SectionSkill && r.cfg.SkillPlacement == skill.AfterSystem ||
		s == SectionMemory && r.cfg.Memory.Placement == memory.AfterSystem)
}

func (r *run) assemble(ctx context.Context, in AssembleInput) (AssembleOutput, error) {
	blocks, prefill := r.blocks(in)
	var top, closing []message.Message
	var tail []Addition
	for _, a := range blocks {
		switch last := len(closing) - 1; {
		case r.onTop(a.Section):
			top = append(top, message.New(message.RoleSystem, a.part(false)))
		case r.appendOnly || !a.System:
			tail = append(tail, a)
		case a.Section == SectionInjection && last >= 0:
			closing[last] = closing[last].Append(a.part(true))
		default:
			closing = append(closing, message.New(message.RoleSystem, a.part(true)))
		}
	}
	if prefill != "" {
		closing = append(closing, message.New(message.RoleAssistant, Addition{Section: SectionGuardrail, Text: prefill}.part(true)))
	}
	end := steps.BeforePrefill(in.History)
	assembled := slices.Concat(in.SystemPrompt, top, in.History[:end], closing, in.History[end:])

	messages, err := r.chef.runAfterAssemble(ctx, assembled, func(reg *registration, before, after []message.Message) {
		r.tracer.compare(reg, content{first: before}, content{first: after})
	})
	if err == nil && r.cfg.PipelineChecks {
		for _, damage := range steps.Damage(assembled, messages) {
			r.violated(ctx, PhaseAssemble, damage)
		}
	}
	return AssembleOutput{Messages: messages, Additions: tail}, err
}

func (r *run) violated(ctx context.Context, phase Phase, what string) {
	r.cfg.Logger.WarnContext(ctx, "chef: a pipeline check failed", "phase", string(phase), "problem", what)
	r.chef.emitPipelineInvariant(ctx, PipelineInvariant{Phase: phase, Message: what})
}
