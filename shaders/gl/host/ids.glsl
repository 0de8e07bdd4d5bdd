// Which item and which of its elements a fragment belongs to.
#ifdef ITEM_IMAGE
layout(location = 2) out uint o_item;
#endif
#ifdef ELEMENT_IMAGE
layout(location = 3) out uint o_element;
#endif

void write_ids() {
#ifdef ITEM_IMAGE
    o_item = v_numbers.x;
#endif
#ifdef ELEMENT_IMAGE
    o_element = v_numbers.y + uint(gl_PrimitiveID);
#endif
}
