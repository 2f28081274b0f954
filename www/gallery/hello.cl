// Every work-item introduces itself. Nothing promises in which order.
kernel void hello(void) {
  printf("work-item %u is number %u of work-group %u\n",
         (uint)get_global_id(0), (uint)get_local_id(0),
         (uint)get_group_id(0));
}
