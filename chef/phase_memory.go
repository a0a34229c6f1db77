package chef

import "context"

// memory only reads. Expired entries go when the compile commits.
func (r *run) memory(ctx context.Context, _ MemoryInput) (MemoryOutput, error) {
	view, err := r.chef.memory.Read(ctx, r.record.Turn)
	if err != nil {
		return MemoryOutput{}, err
	}
	r.drafts.view.Store(&view)
	return MemoryOutput{Text: view.Text, view: &view}, nil
}

func (r *run) runMemory(ctx context.Context, in MemoryInput) (MemoryOutput, error) {
	out, err := r.chef.phases.memory.run(ctx, r, in)
	if out.view == nil && out.Text != "" {
		out.view = r.drafts.view.Load()
	}
	return out, err
}
